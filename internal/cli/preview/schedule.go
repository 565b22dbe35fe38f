package preview

import (
	"time"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/turns"
)

// schedule gives each cluster its stage and the earliest time of its turn, from the reports that the clusters would make.
// Clusters that the files do not bear on can only make that time later.
func schedule(clusters []Cluster) {
	fleets := map[string]*turns.GrantInput{}
	byName := map[[2]string]*Cluster{}
	for i := range clusters {
		c := &clusters[i]
		if c.report.Target == "" {
			continue
		}
		in := c.inputs
		tenant := *c.inputs.Tenant
		if fleets[in.Profile.Name] == nil {
			fleets[in.Profile.Name] = &turns.GrantInput{
				Profile: in.Profile, Revision: in.Revision, Params: map[string]v1.Params{}, NamespaceLabels: map[string]map[string]string{},
				Unresponsive: &turns.UnresponsiveClusters{}, Now: time.Now().Truncate(time.Second),
			}
		}
		fleet := fleets[in.Profile.Name]
		tenant.Status.Rollout = c.report
		c.Stage = c.report.Stage
		byName[[2]string{c.Namespace, c.Name}] = c
		fleet.Tenants = append(fleet.Tenants, &tenant)
		fleet.Params[c.Namespace] = in.Latest().NamespaceParams
		if in.Namespace != nil {
			fleet.NamespaceLabels[c.Namespace] = in.Namespace.Labels
		}
	}
	for _, fleet := range fleets {
		for _, place := range turns.Grant(*fleet).Places {
			// The stages differ if the user may not read the Namespace.
			if c := byName[[2]string{place.Namespace, place.Name}]; place.NotBefore.After(fleet.Now) && place.Stage == c.Stage {
				c.NotBefore = place.NotBefore.UTC()
			}
		}
	}
}
