package admit

import "github.com/tenantry-io/tenantry/internal/pipeline/pace"

// bounds warns of each pool that the edit moves into its autoscaling bounds, and of each that stays outside them.
func (c *clusterValidator) bounds(end *pace.Decision) {
	for i, pool := range c.Tenant.Spec.Workers {
		var from, to int64
		var moves, isOutside bool
		for _, t := range end.Workers() {
			if t.ID.Pool != pool.Name || pool.Autoscaling == nil {
				continue
			}
			if t.Asleep {
				t.Replicas.Want = t.Hibernated.Replicas
				t.Bounds = t.Hibernated.Bounds
			}
			to += t.Replicas.Want
			if live := t.Live.Awake(c.Asleep()); live != nil {
				from = from + live.Replicas
				moves = moves || (live.Replicas != t.Replicas.Want && !t.Replicas.Inherited)
			}
			isOutside = isOutside || t.IsOutsideBounds()
		}
		switch path := workersPath.Index(i).Child("autoscaling"); {
		case moves:
			c.warn(path, "the pool's replicas move once, from %d to %d, to be within its bounds in every failure domain", from, to)
		case isOutside:
			c.warn(path, "the pool stays at %d, and a MachineDeployment is outside its share of the bounds of %d to %d: scale it, since the autoscaler sets no size outside them",
				from, pool.Autoscaling.Min, pool.Autoscaling.Max)
		}
	}
}
