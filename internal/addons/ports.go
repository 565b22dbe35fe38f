package addons

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A port that must move goes below the NodePort range and the kernel's ephemeral ports.
const firstFreePort, freePorts = 20000, 10000

// nodePorts are the TCP ports that a control-plane node listens on.
var nodePorts = map[int32]string{
	22: "sshd", 2379: "etcd", 2380: "etcd", 2381: "etcd", 6443: "the API server",
	10248: "the kubelet", 10250: "the kubelet", 10255: "the kubelet", 10249: "kube-proxy", 10256: "kube-proxy",
	10257: "the controller manager", 10259: "the scheduler",
}

// claim is one port number that one workload wants on the host.
type claim struct {
	listener
	manifest *manifest
	workload *workload
}

// priority puts the ports that cannot move first.
func (c claim) priority() int {
	switch {
	case c.how != nil:
		return 2
	case !c.manifest.addon.BeforePodNetwork:
		return 1
	}
	return 0
}

// overlaps reports whether two claims of one number could clash on some node.
func (c claim) overlaps(other claim) bool {
	if !c.manifest.addon.BeforePodNetwork && !other.manifest.addon.BeforePodNetwork {
		return false // Neither is where it is because of bootstrap mode.
	}
	if c.manifest != other.manifest && c.manifest.mayBeDisabled && other.manifest.mayBeDisabled {
		return false
	}
	for key, value := range c.workload.pod.Spec.NodeSelector {
		if theirs, ok := other.workload.pod.Spec.NodeSelector[key]; ok && theirs != value && c.how == nil {
			return false // Such as one DaemonSet for Linux and one for Windows.
		}
	}
	return slices.ContainsFunc(c.protocols, func(p corev1.Protocol) bool { return slices.Contains(other.protocols, p) })
}

// movePorts gives every listener a port of its own. A port moves only if it must, and its new number comes from a hash
// of its owner, so neither the order of the add-ons nor a change to another one restarts a pod.
func movePorts(all []*manifest, endpointPort int32) {
	claims := claimsOf(all)
	used := map[int32]bool{endpointPort: true}
	for _, c := range claims {
		used[c.port] = true
	}
	owners := map[int32][]claim{}
	moved := map[*workload]map[int32]int32{}
	for _, c := range claims {
		err := clash(c, owners[c.port])
		switch {
		// The endpoint may be a load balancer elsewhere, so its port is given up but never refused.
		case c.how != nil && (err != nil || c.port == endpointPort):
			to, err := freePort(c, used)
			c.manifest.fail(err)
			if moved[c.workload] == nil {
				moved[c.workload] = map[int32]int32{}
			}
			used[to] = true
			moved[c.workload][c.port] = to
		case err != nil:
			c.manifest.fail(err)
		default:
			owners[c.port] = append(owners[c.port], c)
		}
	}
	for _, m := range all {
		m.fail(m.retargetServices(moved))
	}
	for _, c := range claims {
		if to, ok := moved[c.workload][c.port]; ok {
			c.workload.move(c.listener, to)
		}
	}
}

func claimsOf(all []*manifest) []claim {
	var claims []claim
	for _, m := range all {
		for _, w := range m.workloads {
			if isScaledToZero := w.replicas != nil && *w.replicas != nil && **w.replicas == 0; !m.read || isScaledToZero {
				continue
			}
			listeners := w.hostListeners()
			if m.addon.BeforePodNetwork {
				listeners = w.listeners()
			}
			for _, l := range listeners {
				claims = append(claims, claim{l, m, w})
			}
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.priority(), b.priority()), cmp.Compare(a.manifest.addon.Name, b.manifest.addon.Name),
			cmp.Compare(a.workload.qualifiedName(), b.workload.qualifiedName()), cmp.Compare(a.port, b.port))
	})
	return claims
}

func clash(c claim, owners []claim) error {
	port := fmt.Sprintf("port %d", c.port)
	owner := ""
	secret := c.workload.at.source.Secret
	if c.manifest.addon.BeforePodNetwork && slices.Contains(c.protocols, corev1.ProtocolTCP) {
		owner = nodePorts[c.port]
	}
	if i := slices.IndexFunc(owners, c.overlaps); owner == "" && i >= 0 {
		owner = fmt.Sprintf("%s (add-on %s)", owners[i].workload, owners[i].manifest.addon.Name)
		secret = secret || owners[i].workload.at.source.Secret
	} else if owner == "" {
		return nil
	} else if secret {
		owner = "one of the node's own programs" // Naming it would give the number away.
	}
	if secret {
		port = "a port"
	}
	wayOut := "say in the profile's components[].ports how the port can be moved"
	if !c.manifest.addon.BeforePodNetwork {
		wayOut = "say in the profile's components[].ports how that add-on's port can be moved"
	}
	return fmt.Errorf("in bootstrap mode %s needs %s on the host, and so does %s: %s", c.workload, port, owner, wayOut)
}

func freePort(c claim, used map[int32]bool) (int32, error) {
	owner := fmt.Sprintf("%s/%s/%d", c.manifest.addon.Name, c.workload.qualifiedName(), c.port)
	start := int32(crc32.ChecksumIEEE([]byte(owner)) % freePorts)
	for step := range int32(freePorts) {
		if port := firstFreePort + (start+step)%freePorts; !used[port] {
			return port, nil
		}
	}
	return 0, errors.New("in bootstrap mode no port from 20000 to 29999 is free: mark fewer add-ons beforePodNetwork")
}
