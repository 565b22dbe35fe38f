package e2e

import (
	"cmp"
	"context"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

// TENANTRY_TEST_SEED and TENANTRY_TEST_EDITS choose another run, or a longer one.
const (
	defaultSeed            = "2551"
	defaultEditsPerCluster = "4"
)

var _ = Describe("random pool edits", Label("operations", "random"), func() {
	It("lose a ready Machine only if the edit asked for fewer, or warned of it, or its successor is ready within maxUnavailable", func(ctx context.Context) {
		seed, err := strconv.ParseUint(cmp.Or(os.Getenv("TENANTRY_TEST_SEED"), defaultSeed), 10, 64)
		Expect(err).NotTo(HaveOccurred())
		count, err := strconv.Atoi(cmp.Or(os.Getenv("TENANTRY_TEST_EDITS"), defaultEditsPerCluster))
		Expect(err).NotTo(HaveOccurred())

		// The clusters begin below, at and above their node limit.
		rooms := []int32{8, 0, -1}
		edits := drawEdits(rand.New(rand.NewPCG(seed, 0)), len(rooms)*count)
		profile := create(ctx, fixtures.Profile().Build())
		var clusters []*editedCluster
		for range rooms {
			clusters = append(clusters, newEditedCluster(ctx, profile.Name))
		}
		var running sync.WaitGroup
		for i, cluster := range clusters {
			running.Go(func() {
				defer GinkgoRecover()
				cluster.start(ctx, rooms[i])
				for _, edit := range edits[i*count : (i+1)*count] {
					cluster.apply(ctx, edit)
				}
			})
		}
		running.Wait()

		var violations []string
		var admitted int
		for _, cluster := range clusters {
			violations, admitted = slices.Concat(violations, cluster.violations), admitted+cluster.admitted
		}
		Expect(strings.Join(violations, "\n")).To(BeEmpty(), "with the seed %d", seed)
		Expect(admitted).To(BeNumerically(">=", len(edits)/2), "too many edits were refused for the run to show anything")
	})
})
