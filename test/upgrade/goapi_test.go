package upgrade

import (
	"context"
	"os"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/tenantry-io/tenantry"

// announcedBreaks are those for which the changelog gives a step.
var announcedBreaks = []string{
	"./api/v1alpha1.ProfileLimits: old is comparable, new is not",
	"./api/v1alpha1.ProfileRollout: old is comparable, new is not",
	"./api/v1alpha1.ProfileRollout.Stages: changed from *[]RolloutStage to []RolloutStage",
	"./api/v1alpha1.ProfileRollout.Windows: changed from *[]Window to []Window",
	"./api/v1alpha1.ProfileRollout.GetStages: removed",
	"./api/v1alpha1.ProfileRollout.GetWindows: removed",
	"./api/v1alpha1.StageStatus: old is comparable, new is not",
}

var _ = It("The Go names that the release exported from api/ are all compatible with today's", Label("static"), func(ctx context.Context) {
	var breaks []string
	for _, change := range apidiff.ModuleChanges(apiPackages(ctx, released.Source), apiPackages(ctx, current.Source)).Changes {
		if !change.Compatible && !slices.Contains(announcedBreaks, change.Message) {
			breaks = append(breaks, change.Message)
		}
	}
	Expect(breaks).To(BeEmpty())
})

func apiPackages(ctx context.Context, source string) *apidiff.Module {
	GinkgoHelper()
	config := &packages.Config{Context: ctx, Dir: source, Mode: packages.NeedName | packages.NeedTypes, Env: append(os.Environ(), "CGO_ENABLED=0")}
	loaded, err := packages.Load(config, "./api/...")
	Expect(loaded, err).To(HaveEach(HaveField("Errors", BeEmpty())))
	Expect(loaded).To(ContainElement(HaveField("PkgPath", module+"/api/v1alpha1")))
	api := &apidiff.Module{Path: module}
	for _, pkg := range loaded {
		api.Packages = append(api.Packages, pkg.Types)
	}
	return api
}
