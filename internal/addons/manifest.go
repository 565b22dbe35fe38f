package addons

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// manifest is one cluster's own copy of an add-on.
type manifest struct {
	addon     v1alpha1.Addon
	objects   []object
	workloads []*workload
	services  []*service
	// err is why the add-on cannot be delivered now.
	err error
	// read is whether the workloads are all known, and with them the ports.
	read bool
	// mayBeDisabled is set where a profile is checked without a cluster. Two such add-ons may never run together.
	mayBeDisabled bool
}

// load gathers an add-on's objects. With no substitution, placeholders stay, and an object that cannot be decoded
// because of one is kept by name only.
func load(addon v1alpha1.Addon, sources map[SourceKey]*Source, values *substitution) *manifest {
	m := &manifest{addon: addon}
	m.err = m.gather(sources, values)
	if m.err == nil {
		m.err = m.decode(addon.Substitute && values == nil)
	}
	m.read = m.err == nil
	return m
}

func (m *manifest) gather(sources map[SourceKey]*Source, values *substitution) error {
	seen := map[identity]object{}
	var waiting error
	for _, ref := range m.addon.Manifests {
		source := sources[KeyOf(ref)]
		if source == nil {
			return fmt.Errorf("%s does not exist: create it, or take it out of the profile", KeyOf(ref))
		}
		if source.err != nil {
			return source.err
		}
		for _, o := range source.objects {
			if m.addon.Substitute && o.hasPlaceholders && values != nil {
				var err error
				if o, err = values.apply(o); errors.As(err, &waitingError{}) {
					// Continue: an error that needs action should not hide behind a wait.
					waiting = cmp.Or(waiting, err)
					continue
				} else if err != nil {
					return err
				}
			}
			if earlier, ok := seen[o.identity]; !ok {
				seen[o.identity] = o
				m.objects = append(m.objects, o)
			} else if earlier.hash != o.hash {
				return fmt.Errorf("%s and %s define one object in two ways: remove one", earlier.at, o.at)
			}
		}
	}
	if waiting == nil && len(m.objects) == 0 {
		return errors.New("its sources hold no object: put a manifest in them, or take the add-on out of the profile")
	}
	return waiting
}

func (m *manifest) decode(withPlaceholders bool) error {
	for i := range m.objects {
		o := &m.objects[i]
		var err error
		if w := asWorkload(o); w != nil {
			err = w.decode()
			m.workloads = append(m.workloads, w)
		} else if o.Group == "" && o.Kind == "Service" {
			s := &service{object: o, typed: &corev1.Service{}}
			err = o.decodeInto(s.typed)
			s.original = s.typed.DeepCopy()
			m.services = append(m.services, s)
		}
		if err != nil && (!withPlaceholders || !o.hasPlaceholders) {
			return err
		}
	}
	return nil
}

// fail keeps the first reason, so that the message is the same on every reconcile.
func (m *manifest) fail(err error) { m.err = cmp.Or(m.err, err) }

// save writes the edits back into the objects.
func (m *manifest) save() {
	for _, w := range m.workloads {
		m.fail(w.keepChanges(w.original, w.typed))
		m.fail(w.nameJobByContent())
	}
	for _, s := range m.services {
		m.fail(s.keepChanges(s.original, s.typed))
	}
}
