package tooling

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// tiltManifest is the part of a resource in tilt's result that the spec reads.
type tiltManifest struct {
	Name         string
	ImageTargets []struct{ Selector string }
	DeployTarget struct {
		Deps          []string
		UpdateCmdSpec struct{ Args []string }
		YAML          string
	}
}

var _ = Describe("Cluster API's Tiltfile", Label("tilt"), func() {
	It("builds and deploys Tenantry with the manual's settings", func(ctx context.Context) {
		work := GinkgoT().TempDir()
		capi, tenantry := filepath.Join(work, "cluster-api"), filepath.Join(work, "tenantry")
		// The Tiltfile writes into a provider's folder, so it gets one of links.
		entries, err := os.ReadDir(programs.Root())
		Expect(os.Mkdir(tenantry, 0o755), err).To(Succeed())
		for _, entry := range entries {
			Expect(os.Symlink(filepath.Join(programs.Root(), entry.Name()), filepath.Join(tenantry, entry.Name()))).To(Succeed())
		}
		module := strings.TrimSpace(output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api")))
		write(read(module, "Tiltfile"), capi, "Tiltfile")
		// On a kind cluster with a local registry, as make tilt-up makes one, the first two are not needed.
		settings := "allowed_contexts: [local]\ndefault_registry: registry.example.com\ntemplate_dirs: {}\n"
		for _, example := range manual.Examples("", "docs/contributing/tilt.md") {
			settings += example.Text
		}
		write([]byte(settings), capi, "tilt-settings.yaml")
		standInForTiltPrepare(ctx, capi)

		// Tilt would fetch this extension from the internet, and the Tiltfile asks Docker only whether it is Podman.
		write([]byte("def cmd_button(*args, **kwargs): pass\ndef text_input(*args, **kwargs): pass\nlocation = None\n"), work, "extensions", "uibutton", "Tiltfile")
		wrapper := write(fmt.Appendf(nil, "v1alpha1.extension_repo(name='default', url='file://%s/extensions')\ninclude('Tiltfile')\n", work), capi, "Tiltfile.test")
		Expect(os.Chmod(write([]byte("#!/bin/sh\n"), work, "bin", "docker"), 0o755)).To(Succeed())

		cluster, err := localcluster.Start(ctx, localcluster.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(cluster.Stop)
		tilt := exec.CommandContext(ctx, "tilt", "alpha", "tiltfile-result", "--file", wrapper)
		tilt.Dir = capi
		tilt.Env = append(tilt.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "TILT_DISABLE_ANALYTICS=1", "TILT_DEV_DIR="+work, "XDG_DATA_HOME="+work,
			"DOCKER_HOST=unix://"+filepath.Join(work, "no-docker"),
			"PATH="+strings.Join([]string{filepath.Join(work, "bin"), filepath.Join(programs.Root(), "bin"), os.Getenv("PATH")}, ":"))
		var result struct{ Manifests []tiltManifest }
		Expect(json.Unmarshal([]byte(output(tilt)), &result)).To(Succeed())

		var binary, controller tiltManifest
		Expect(result.Manifests).To(ContainElement(HaveField("Name", "tenantry_binary"), &binary))
		Expect(result.Manifests).To(ContainElement(HaveField("Name", "tenantry_controller"), &controller))
		Expect(controller.DeployTarget.YAML).To(ContainSubstring("name: tenantry-controller-manager"))
		Expect(controller.ImageTargets).To(ConsistOf(HaveField("Selector", "localhost/tenantry")), "the image that is built is the Deployment's")

		By("watching every source file of the manager")
		command := binary.DeployTarget.UpdateCmdSpec.Args
		Expect(command).To(ContainElement(HaveSuffix("-o .tiltbuild/bin/manager .")))
		Expect(binary.DeployTarget.Deps).To(HaveEach(BeAnExistingFile()))
		list := exec.CommandContext(ctx, "go", "-C", programs.Root(), "list", "-deps", "-f",
			"{{if and .Module .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}{{end}}", ".")
		for file := range strings.FieldsSeq(output(list)) {
			top, _, _ := strings.Cut(strings.TrimPrefix(file, programs.Root()+"/"), "/")
			Expect(binary.DeployTarget.Deps).To(ContainElement(filepath.Join(tenantry, top)))
		}

		By("running a pod that its namespace admits without a security context")
		objects, err := utilyaml.ToUnstructured(providerManifest(ctx))
		Expect(err).NotTo(HaveOccurred())
		deployment := &appsv1.Deployment{}
		for _, object := range objects {
			switch object.GetKind() {
			case "Namespace", "ServiceAccount":
				Expect(cluster.Client.Create(ctx, &object)).To(Succeed())
			case "Deployment":
				Expect(localcluster.Scheme.Convert(&object, deployment, nil)).To(Succeed())
			}
		}
		pod := &corev1.Pod{ObjectMeta: deployment.ObjectMeta, Spec: deployment.Spec.Template.Spec}
		pod.Spec.SecurityContext, pod.Spec.Containers[0].SecurityContext = nil, nil
		Expect(cluster.Client.Create(ctx, pod)).To(Succeed())

		By("keeping to what tilt-prepare expects: it reads a file that starts with [ or - as a list")
		Expect(string(read(tenantry, "tilt-provider.yaml"))).To(HavePrefix("name: tenantry\n"))
	})
})

// providerManifest renders the folder that tilt-provider.yaml names.
func providerManifest(ctx context.Context) []byte {
	GinkgoHelper()
	var provider struct {
		Config struct {
			Folder string `json:"kustomize_folder"`
		}
	}
	Expect(yaml.Unmarshal(read(programs.Root(), "tilt-provider.yaml"), &provider)).To(Succeed())
	manifest, err := programs.Kustomize(ctx, filepath.Join(programs.Root(), cmp.Or(provider.Config.Folder, "config/default")))
	Expect(err).NotTo(HaveOccurred())
	return manifest
}

// standInForTiltPrepare writes what that program would: each provider's manifest with its entry in clusterctl's
// inventory. The program is not part of Cluster API's Go module.
func standInForTiltPrepare(ctx context.Context, capi string) {
	GinkgoHelper()
	write([]byte("tilt-prepare:\n"), capi, "Makefile")
	Expect(os.Chmod(write([]byte("#!/bin/sh\n"), capi, "hack", "tools", "bin", "tilt-prepare"), 0o755)).To(Succeed())
	write([]byte("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: providers.clusterctl.cluster.x-k8s.io}\n"),
		capi, ".tiltbuild", "yaml", "clusterctl.crd.yaml")

	manifests := map[string][]byte{"tenantry": providerManifest(ctx)}
	for name, program := range map[string]programs.Program{"core": programs.CAPI, "kubeadm-bootstrap": programs.CABPK, "kubeadm-control-plane": programs.KCP, "docker": programs.CAPD} {
		path, err := program.Manifest()
		Expect(err).NotTo(HaveOccurred())
		manifests[name] = read(path)
	}
	for name, manifest := range manifests {
		write(fmt.Appendf(manifest, "---\napiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Provider\nmetadata: {name: %s, namespace: default}\n", name),
			capi, ".tiltbuild", "yaml", name+".provider.yaml")
	}
}
