package manual

import (
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

var _ = It("The API reference has one row for each field of the kinds", func() {
	reference, apiPackage := Text("docs/reference/api.md"), reflect.TypeFor[tenancyv1.TenantCluster]().PkgPath()
	seen := map[reflect.Type]bool{}
	var check func(t reflect.Type)
	check = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || t.PkgPath() != apiPackage || seen[t] {
			return
		}
		seen[t] = true
		var names []string
		for _, field := range jsonFields(t) {
			names = append(names, jsonName(field))
			check(field.Type)
		}
		_, section, _ := strings.Cut(reference, "\n#### "+t.Name()+"\n")
		section, _, _ = strings.Cut(section, "\n#### ")
		Expect(captures("(?m)^\\| `(\\w+)` _", section)).To(ConsistOf(names), t.Name())
	}
	for _, kind := range []any{tenancyv1.TenantCluster{}, tenancyv1.TenantProfile{}, tenancyv1.NamespacedTenantProfile{}, tenancyv1.TenantProfileRevision{}, tenancyv1.TenantQuota{}, tenancyv1.TenantAccessRequest{}} {
		check(reflect.TypeOf(kind))
	}
})

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

// jsonFields are a struct's fields, with those of the structs that it inlines.
func jsonFields(t reflect.Type) []reflect.StructField {
	var fields []reflect.StructField
	for field := range t.Fields() {
		if field.Anonymous && jsonName(field) == "" {
			fields = append(fields, jsonFields(field.Type)...)
		} else {
			fields = append(fields, field)
		}
	}
	return fields
}
