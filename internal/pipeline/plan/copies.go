package plan

import "github.com/tenantry-io/tenantry/internal/pipeline/render"

// Copies plans the copied Secrets of a cluster that is being deleted, and prunes nothing.
// Where no object can be created, a copy keeps its type and takes only its source's data.
func Copies(in Input, mayCreate bool) ([]Step, error) {
	p := &planner{Input: in}
	for _, object := range p.writable() {
		if !mayCreate {
			live := p.Live.ByKey[object.Key()]
			if live == nil {
				continue
			}
			object.Unstructured = object.DeepCopy()
			object.Object["type"] = live.Object["type"]
		}
		if err := p.object(object); err != nil {
			return nil, err
		}
	}
	return p.Steps, nil
}

// changesSecretType is true of an update that the API server would refuse: a Secret's type is immutable.
func changesSecretType(step Step) bool {
	return render.IsCopy(step.Policy, step.Key()) && step.Object.Object["type"] != step.Live.Object["type"]
}

// recreate deletes the step's live object, and creates the declared one.
func (p *planner) recreate(step Step) {
	remove := Step{Action: Delete, Policy: step.Policy, Object: step.Live, Live: step.Live, Needs: step.Needs}
	create := Step{Action: Create, Policy: step.Policy, Object: step.Object, Needs: step.Needs, ChangesSpec: true}
	p.Steps = append(p.Steps, remove, create)
}
