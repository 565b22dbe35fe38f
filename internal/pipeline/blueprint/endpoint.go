package blueprint

import "maps"

// WithoutEmptyEndpoint returns an infrastructure cluster's spec without a controlPlaneEndpoint host of "" or port of 0.
// Classes write those for the provider to fill in, and the topology controller does not apply them. Applied, they would
// be drift as soon as the provider has done so. The spec that is given is not changed.
func WithoutEmptyEndpoint(spec map[string]any) map[string]any {
	const key = "controlPlaneEndpoint"
	endpoint, _ := spec[key].(map[string]any)
	kept := maps.Clone(endpoint)
	maps.DeleteFunc(kept, func(name string, value any) bool {
		return (name == "host" && value == "") || (name == "port" && value == int64(0))
	})
	if len(kept) == len(endpoint) {
		return spec
	}
	spec = maps.Clone(spec)
	spec[key] = kept
	if len(kept) == 0 {
		delete(spec, key)
	}
	return spec
}
