package management

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/programs"
)

// Profile is the name of the shipped profile for Docker.
const Profile = "kubeadm-docker"

// ApplyProfile applies the shipped profile's file as it is.
func (c Cluster) ApplyProfile(ctx context.Context) {
	manifest, err := os.ReadFile(filepath.Join(programs.Root(), "templates", "profile-"+Profile+".yaml"))
	Expect(err).NotTo(HaveOccurred())
	// The API server learns of the webhook's endpoints a moment after its pods are available.
	Eventually(func() error { return c.CreateOrUpdate(ctx, manifest) }).Should(Succeed())
}
