package integration

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

var _ = It("The real API server finds no fault in the flags that the manual gives it", func(ctx context.Context) {
	program, err := programs.APIServer.Path()
	Expect(err).NotTo(HaveOccurred())
	certificates := GinkgoT().TempDir()
	// With no etcd, the program lists all that is wrong with its flags, and exits before it connects to anything.
	faults := func(args ...tenancyv1.Arg) string {
		flags := []string{"--cert-dir=" + certificates, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"}
		for _, arg := range args {
			flags = append(flags, fmt.Sprintf("--%s=%s", arg.Name, arg.Value))
		}
		output, err := exec.CommandContext(ctx, program, flags...).CombinedOutput()
		Expect(err).To(HaveOccurred())
		return regexp.MustCompile(`"command failed".*|unknown flag.*|invalid argument.*`).FindString(string(output))
	}
	withNoFlag := faults()
	Expect(withNoFlag).To(ContainSubstring("--etcd-servers must be specified"))
	Expect(faults(tenancyv1.Arg{Name: "oidc-client-id", Value: "shop"})).NotTo(Equal(withNoFlag))

	var checked int
	for _, example := range manual.Examples("apiServer:", manual.Pages()...) {
		for document := range strings.SplitSeq(example.Text, "\n---\n") {
			// An example is a TenantCluster, or its spec.
			var part struct {
				ControlPlane tenancyv1.ControlPlane
				Spec         struct{ ControlPlane tenancyv1.ControlPlane }
			}
			Expect(yaml.Unmarshal([]byte(document), &part)).To(Succeed())
			if args := append(part.ControlPlane.APIServer.Args, part.Spec.ControlPlane.APIServer.Args...); len(args) > 0 {
				Expect(faults(args...)).To(Equal(withNoFlag), example.String())
				checked++
			}
		}
	}
	Expect(checked).To(BeNumerically(">=", 2))
})
