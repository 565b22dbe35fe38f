package turns

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/digest"
	"github.com/tenantry-io/tenantry/internal/pipeline/snapshot"
)

// Revision returns the revision of a profile's present spec. It shares the profile's memory.
// The parts that always come from the live profile are left out, so that changing a limit rewrites no Cluster.
func Revision(profile *v1.TenantProfile) *v1.TenantProfileRevision {
	spec := profile.Spec
	spec.NamespaceSelector, spec.ClusterNames, spec.Limits, spec.Rollout = nil, "", v1.ProfileLimits{}, v1.ProfileRollout{}
	spec.Versions = slices.Clone(spec.Versions)
	for i := range spec.Versions {
		spec.Versions[i].Expires = metav1.Time{}
	}
	return &v1.TenantProfileRevision{
		ObjectMeta: metav1.ObjectMeta{Name: RevisionName(profile.Name, &spec), Labels: map[string]string{v1.ProfileLabel: profile.Name}},
		Spec:       spec,
	}
}

// RevisionName is the name that a revision with this spec must have.
func RevisionName(profile string, spec *v1.TenantProfileSpec) string {
	return profile + "-" + hashJSON(spec)
}

// SameSpec reports whether two specs mean the same. Their names cannot tell: eight digits of a hash can collide.
func SameSpec(a, b *v1.TenantProfileSpec) bool { return reflect.DeepEqual(decoded(a), decoded(b)) }

func hashJSON(value any) string { return digest.Of(decoded(value)) }

// decoded gives what the raw JSON within a value means, not how it is spelt.
func decoded(value any) any {
	var tree any
	text, err := json.Marshal(value)
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err = decoder.Decode(&tree)
	}
	if err != nil {
		panic(err) // The value was decoded from JSON.
	}
	return tree
}

// Record is what a cluster is built from.
type Record struct {
	Revision string
	Params   v1.Params
}

// Target names the record in one string.
func (r Record) Target() string {
	if len(r.Params) == 0 {
		return r.Revision
	}
	return fmt.Sprintf("%s+%s", r.Revision, hashJSON(r.Params))
}

// Recorded returns what the Cluster's annotations say that it is built from. If someone has edited them, that is
// drift like any other, and the TenantCluster's status has what to put back. The revision is empty if neither knows.
func Recorded(tenant *v1.TenantCluster, cluster *clusterv1.Cluster) Record {
	reported := Record{Revision: tenant.Status.Revision, Params: tenant.Status.NamespaceParams}
	record := Record{Revision: cluster.Annotations[v1.RevisionAnnotation]}
	params, hasParams := cluster.Annotations[v1.NamespaceParamsAnnotation]
	if record.Revision == "" || !hasParams || json.Unmarshal([]byte(params), &record.Params) != nil {
		return reported
	}
	if reported.Revision != "" && record.Target() != reported.Target() && snapshot.AnnotationEdited(cluster, v1.RevisionAnnotation, v1.NamespaceParamsAnnotation) {
		return reported
	}
	return record
}

// NameOf is the name that a revision with this spec and these sources must have.
func NameOf(profile string, revision *v1.TenantProfileRevision) string {
	if len(revision.Sources) == 0 {
		return RevisionName(profile, &revision.Spec)
	}
	return profile + "-" + hashJSON([]any{revision.Spec, revision.Sources})
}
