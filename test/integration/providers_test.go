package integration

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("With small CRDs in the providers' place,", Label("providers"), func() {
	providerspecs.Declare(&management, providerspecs.SmallCRDs)
	providerspecs.DeclareFailures(&management)
})
