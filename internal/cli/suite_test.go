package cli_test

import (
	"context"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/cli"
)

func TestCLI(t *testing.T) {
	// No spec here may reach the cluster of whoever runs the tests.
	t.Setenv("KUBECONFIG", "testdata/none")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	RegisterFailHandler(Fail)
	RunSpecs(t, "cli")
}

type result struct {
	Code     int
	Out, Err string
}

func run(stdin string, args ...string) result {
	var out, errOut strings.Builder
	code := cli.Run(context.Background(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, Err: &errOut})
	return result{code, out.String(), errOut.String()}
}

// failWith matches a run that printed nothing but an error.
func failWith(pattern string) OmegaMatcher {
	return And(HaveField("Err", MatchRegexp(pattern)), HaveField("Code", 2), HaveField("Out", ""))
}
