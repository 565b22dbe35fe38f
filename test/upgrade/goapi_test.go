package upgrade

import (
	"context"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/tenantry-io/tenantry"

var _ = Describe("The exported Go names", Label("static"), func() {
	It("of the release are all compatible with today's", func(ctx context.Context) {
		var breaks []string
		for _, change := range apidiff.ModuleChanges(publicPackages(ctx, released.Source), publicPackages(ctx, current.Source)).Changes {
			// The changelog gives the step for this one.
			isAnnounced := change.Message == "./api/v1alpha1.ProfileLimits: old is comparable, new is not"
			if !change.Compatible && !isAnnounced && !onlyInternalTypesDiffer(change.Message) && !incomparableReconciler.MatchString(change.Message) {
				breaks = append(breaks, change.Message)
			}
		}
		Expect(breaks).To(BeEmpty())
	})

	DescribeTable("may change from one internal type to another, since no other module can name those",
		func(message string, want bool) {
			Expect(onlyInternalTypesDiffer(strings.ReplaceAll(message, "MODULE", module))).To(Equal(want))
		},
		Entry(nil, "./controllers.T.F: changed from *MODULE/internal/observe.Sources to *MODULE/internal/pipeline/observe.Sources", true),
		Entry(nil, "./controllers.T.F: changed from func(MODULE/internal/a.B, int) to func(MODULE/internal/c.B, string)", false),
		Entry(nil, "./controllers.T.F: changed from int to MODULE/internal/a.B", false),
		Entry(nil, "./controllers.T.F: removed", false),
	)
})

// publicPackages loads the packages that another module can import.
func publicPackages(ctx context.Context, source string) *apidiff.Module {
	GinkgoHelper()
	load := func(mode packages.LoadMode, patterns ...string) []*packages.Package {
		config := &packages.Config{Context: ctx, Dir: source, Mode: mode, Env: append(os.Environ(), "CGO_ENABLED=0")}
		loaded, err := packages.Load(config, patterns...)
		Expect(loaded, err).To(HaveEach(HaveField("Errors", BeEmpty())))
		return loaded
	}
	var paths []string
	for _, pkg := range load(packages.NeedName, "./...") {
		if pkg.Name != "main" && !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	Expect(paths).To(ContainElement(module + "/api/v1alpha1"))
	public := &apidiff.Module{Path: module}
	for _, pkg := range load(packages.NeedName|packages.NeedTypes, paths...) {
		public.Packages = append(public.Packages, pkg.Types)
	}
	return public
}

var (
	internalType = regexp.MustCompile(regexp.QuoteMeta(module) + `/internal/[\w/]+\.\w+`)
	changedType  = regexp.MustCompile(`: changed from (.*internal.*) to (.*)$`)
	// The reconcilers are used through pointers, which stay comparable whatever state they gain.
	incomparableReconciler = regexp.MustCompile(`^\./controllers\.(TenantCluster|TenantProfile|NamespacedTenantProfile): old is comparable, new is not$`)
)

func onlyInternalTypesDiffer(message string) bool {
	types := changedType.FindStringSubmatch(internalType.ReplaceAllString(message, "internal"))
	return types != nil && types[1] == types[2]
}
