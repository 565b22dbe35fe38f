package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/importer"
	"github.com/tenantry-io/tenantry/internal/cli/input"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
	"github.com/tenantry-io/tenantry/internal/pipeline/stall"
)

// fleetImport is one run of tenantry import cluster on several running clusters.
type fleetImport struct {
	*importer.Fleet
	output *output
	// dir is empty if the result is printed.
	dir string

	printed importer.Result
	// saved are the files that this run has dealt with, and kept those of them that were there with other content.
	saved sets.Set[string]
	kept  []string
}

func isNotTenantrys(cluster *clusterv1.Cluster) bool {
	return !snapshot.IsManaged(cluster, cluster.Name) && cluster.DeletionTimestamp == nil
}

func (f *fleetImport) profileFile(name string) string {
	return filepath.Join(f.dir, "profiles", name+"."+f.output.format)
}

// savedProfile returns nil if the folder has no such profile.
func (f *fleetImport) savedProfile(name string) (*v1.TenantProfile, error) {
	objects, err := (&input.Reader{MaxMiB: maxManifestsMiB}).Read([]string{f.profileFile(name)})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, object := range objects {
		if object.Kind == "TenantProfile" && object.Name == name {
			profile := &v1.TenantProfile{}
			return profile, object.Decode(profile)
		}
	}
	return nil, errors.Join(err, fmt.Errorf("%s does not give TenantProfile %s: mend it, or remove it", f.profileFile(name), name))
}

func (f *fleetImport) run(cmd *cobra.Command, keys []client.ObjectKey) error {
	f.saved = sets.New[string]()
	if f.dir != "" {
		f.Saved = f.savedProfile
	}
	conversions := make([]*importer.Conversion, len(keys))
	failures := forEach(cmd, keys, "converted", func(i int) (err error) {
		conversions[i], err = f.Convert(cmd.Context(), keys[i])
		if err == nil && len(conversions[i].Differences) > 0 {
			return errors.New(stall.FirstFew(conversions[i].Differences, "; "))
		}
		return err
	})

	var all warnings
	for i, c := range conversions {
		if failures[i] == nil {
			all.add(keys[i], c.Warnings)
			failures[i] = f.save(c)
		}
	}
	all.print(cmd)
	if len(f.kept) > 0 {
		warn(cmd, "kept %s whose content differs from what would be written now: %s", count(len(f.kept), "file"), stall.FirstFew(f.kept, ", "))
	}

	report := cmd.OutOrStdout()
	if f.dir == "" {
		report = cmd.ErrOrStderr()
		if err := f.output.objects(cmd.OutOrStdout(), f.printed.Objects); err != nil {
			return fmt.Errorf("printing the result: %w", err)
		}
	}
	p := &page{palette: paletteFor(report)}
	failed := tableOfFailures(p, keys, failures)
	p.line("%d of %s imported.", len(keys)-failed, count(len(keys), "Cluster"))
	_, err := report.Write(p.Bytes())
	if failed > 0 {
		return errors.Join(err, fmt.Errorf("%s cannot be imported as things stand", count(failed, "Cluster")))
	}
	return err
}

func (f *fleetImport) save(c *importer.Conversion) error {
	file := filepath.Join(f.dir, "clusters", c.Tenant.Namespace, c.Tenant.Name+"."+f.output.format)
	switch {
	case c.IsShared:
		return errors.Join(f.write(f.profileFile(c.Profile.Name), c.Profile), f.write(file, c.Tenant))
	case c.Profile != nil:
		return f.write(file, c.Profile, c.Tenant)
	}
	return f.write(file, c.Tenant)
}

// write never changes a file, which someone may have reviewed since.
func (f *fleetImport) write(file string, objects ...client.Object) error {
	if f.saved.Has(file) {
		return nil
	}
	f.saved.Insert(file)
	var result importer.Result
	for _, object := range objects {
		if err := result.Add(object); err != nil {
			return err
		}
	}
	if f.dir == "" {
		f.printed.Objects = append(f.printed.Objects, result.Objects...)
		return nil
	}

	var text bytes.Buffer
	if err := f.output.objects(&text, result.Objects); err != nil {
		return err
	}
	if existing, err := os.ReadFile(file); !errors.Is(err, fs.ErrNotExist) {
		if err == nil && !bytes.Equal(existing, text.Bytes()) {
			f.kept = append(f.kept, file)
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	// A run that is killed must not leave half a file, which the next one would keep.
	draft := file + ".draft"
	if err := os.WriteFile(draft, text.Bytes(), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, file)
}
