#!/bin/bash
# Builds, into the private engine, the images that a machine with the internet would pull: kindest/node at two minors, with
# Kubernetes' images and busybox in it, and the Docker provider's load balancer. They are made of Debian's packages and the Go
# modules that test/tools pins, and carry the public images' names, so that the shipped profile works as it is.
set -euo pipefail
. "$(dirname "$0")/env.sh"

modules=(node node-previous)
busybox=busybox:1.37
load_balancer=kindest/haproxy:v20230606-42a2262b
entrypoint='ENTRYPOINT ["/usr/local/bin/guard", "/usr/local/bin/entrypoint", "/sbin/init"]'

work=$(mktemp -d "$home/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
image=$work/image

docker() { command docker --host "unix://$home/run/docker.sock" "$@"; }

# programs MODULE-FOLDER is where that module's programs are kept.
programs() { echo "$home/kubernetes-$(pinned_version "$1")"; }

compile() {
	local version minor flags="-s -w"
	version=$(pinned_version "$1")
	minor=$(cut -d. -f2 <<<"$version")
	for setting in gitVersion="$version" gitMajor=1 gitMinor="$minor"; do
		flags+=" -X k8s.io/component-base/version.$setting"
	done
	echo "Building Kubernetes $version. The first time takes some minutes."
	CGO_ENABLED=0 go -C "$repository/test/tools/$1" build -ldflags "$flags" -o "$(programs "$1")/" tool
}

new_image() {
	rm -rf "$image"
	mkdir -p "$image"/{usr/{bin,sbin,lib,lib64,local/bin},etc,run}
	mkdir -m 1777 "$image/tmp"
	ln -s usr/bin usr/sbin usr/lib usr/lib64 "$image/"
}

add_busybox() {
	cp "$debian/usr/bin/busybox" "$image/usr/bin/"
	chroot "$image" /usr/bin/busybox --install -s /usr/bin
}

# add_debian PROGRAM... copies Debian's programs with their libraries.
add_debian() {
	for file in "$@" $(chroot "$debian" ldd "$@" | grep -o '/[^ ]* (' | tr -d '(' | sort -u); do
		mkdir -p "$image/$(dirname "$file")"
		chroot "$debian" cat "$file" >"$image/$file"
		chmod 755 "$image/$file"
	done
}

# import_image NAME OPTION... makes an image of the folder.
import_image() {
	tar -C "$image" -c . | docker import -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' "${@:2}" - "$1" >/dev/null
}

build_base() {
	local kind units
	kind=$(go -C "$repository/test" list -m -f '{{.Dir}}' sigs.k8s.io/kind)
	rm -rf "$image"
	cp -a "$debian" "$image"
	cp -r --no-preserve=mode "$kind"/images/base/files/{etc,kind,usr} "$image/"
	cp "$here/guard.sh" "$image/usr/local/bin/guard"
	pushd "$image" >/dev/null
	rm -rf var/lib/dbus/machine-id var/cache/apt var/lib/apt/lists usr/share/{doc,man,locale} usr/sbin/docker* etc/systemd/system/*.wants/*
	rm -f lib/systemd/system/{multi-user,local-fs,basic}.target.wants/* lib/systemd/system/sysinit.target.wants/systemd-tmpfiles-setup.service
	printf 'ReadKMsg=no\nAudit=\n' >>etc/systemd/journald.conf

	# The host may lack CAP_SYS_RESOURCE and cgroup v2: raise no limit, and lower no OOM score.
	sed -i '/^Limit/d; /^OOMScoreAdjust/d; /modprobe/d; s#/usr/local/bin/containerd#/usr/bin/containerd#' etc/systemd/system/containerd.service
	sed -i 's/restrict_oom_score_adj = false/restrict_oom_score_adj = true/; /base_runtime_spec/d' etc/containerd/config.toml
	echo 'KUBELET_EXTRA_ARGS=--runtime-cgroups=/system.slice/containerd.service --fail-cgroupv1=false --oom-score-adj=0 --max-open-files=20000' >etc/default/kubelet

	# No Go module has crictl. The Docker provider only asks whether `crictl ps` succeeds.
	printf '#!/bin/sh\nctr plugins ls | grep -q "cri .* ok"\n' >usr/local/bin/crictl
	chmod 755 usr/local/bin/* kind/bin/*

	mkdir -p opt/cni/bin etc/cni/net.d etc/kubernetes/manifests kind/manifests
	cp usr/lib/cni/{host-local,loopback,ptp,portmap} opt/cni/bin/
	rm -r usr/lib/cni
	printf '[plugins."io.containerd.grpc.v1.cri".cni]\n  bin_dir = "/opt/cni/bin"\n' >>etc/containerd/config.toml
	# kind applies this file to the management cluster.
	sed -n '/^  pod-network.yaml:/,/^---/s/^    //p' "$repository/templates/profile-kubeadm-docker.yaml" >kind/manifests/default-cni.yaml

	units=(
		systemd-{binfmt,sysctl,modules-load,udevd,udev-trigger,pstore,random-seed,remount-fs,timesyncd,firstboot,logind}.service
		systemd-journald-audit.socket proc-sys-fs-binfmt_misc.{auto,}mount sys-kernel-{config,debug,tracing}.mount
		sys-fs-fuse-connections.mount dev-hugepages.mount getty.target {getty@,console-getty,serial-getty@}.service
	)
	SYSTEMD_LOG_LEVEL=err chroot . systemctl --quiet enable kubelet containerd undo-mount-hacks
	SYSTEMD_LOG_LEVEL=err chroot . systemctl --quiet mask "${units[@]}"
	popd >/dev/null
	import_image node-base -c 'ENV container=docker'
}

build_load_balancer() {
	new_image
	add_busybox
	add_debian /usr/sbin/haproxy
	# The provider's configuration asks for 100,000 connections, which needs more open files than many hosts allow.
	printf '#!/bin/sh\nexec /usr/sbin/haproxy -n 2000 "$@"\n' >"$image/usr/local/bin/haproxy"
	chmod 755 "$image/usr/local/bin/haproxy"
	mkdir -p "$image/usr/local/etc/haproxy"
	printf 'defaults\n mode tcp\n timeout client 5s\nfrontend wait\n bind *:6443\n' >"$image/usr/local/etc/haproxy/haproxy.cfg"
	import_image "$load_balancer"
}

# images_of MODULE-FOLDER lists the images that a node of that version runs.
images_of() {
	{
		"$(programs "$1")/kubeadm" config images list --kubernetes-version "$(pinned_version "$1")"
		echo "$sandbox_image"
		echo "$busybox"
	} | sort -u
}

# build_pod_image MODULE-FOLDER NAME
build_pod_image() {
	local program=${2##*/}
	program=${program%:*}
	new_image
	case $program in
	busybox)
		add_busybox
		import_image "$2"
		;;
	pause)
		add_busybox
		import_image "$2" -c 'ENTRYPOINT ["sleep", "inf"]' -c 'USER 65535:65535'
		;;
	etcd)
		cp "$repository/bin/etcd" "$image/usr/local/bin/"
		import_image "$2"
		;;
	coredns)
		cp "$(programs node)/coredns" "$image/"
		import_image "$2" -c 'ENTRYPOINT ["/coredns"]'
		;;
	kube-proxy)
		cp "$(programs "$1")/$program" "$image/usr/local/bin/"
		add_debian /usr/sbin/{xtables-nft-multi,conntrack,nft}
		(cd "$debian" && cp -r --parents usr/lib/*/{xtables,libm.so.6} etc/protocols "$image/")
		for name in ip{,6}tables{,-save,-restore}; do
			ln -s xtables-nft-multi "$image/usr/sbin/$name"
		done
		import_image "$2"
		;;
	*)
		cp "$(programs "$1")/$program" "$image/usr/local/bin/"
		import_image "$2"
		;;
	esac
}

build_node() {
	local version images container=tenantry-node-image
	version=$(pinned_version "$1")
	# During an upgrade, a node runs the other version's kube-proxy and CoreDNS.
	images=$({
		images_of "$1"
		for module in "${modules[@]}"; do images_of "$module" | grep -E '/(kube-proxy|coredns):'; done
	} | sort -u)

	docker rm --force "$container" >/dev/null 2>&1
	docker run --pull=never --detach --name "$container" --network none --entrypoint /usr/bin/containerd node-base >/dev/null
	docker cp --quiet "$(programs "$1")/kubeadm" "$container:/usr/bin/"
	docker cp --quiet "$(programs "$1")/kubelet" "$container:/usr/bin/"
	docker cp --quiet --follow-link "$repository/bin/kubectl" "$container:/usr/bin/kubectl"
	docker exec "$container" sh -c "printf $version >/kind/version"
	xargs docker --host "unix://$home/run/docker.sock" save <<<"$images" |
		docker exec --interactive "$container" ctr --namespace k8s.io images import --no-unpack --all-platforms - >/dev/null
	docker stop "$container" >/dev/null
	docker commit --change "$entrypoint" "$container" "kindest/node:$version" >/dev/null
	docker rm "$container" >/dev/null
	echo "Built kindest/node:$version."
}

for module in "${modules[@]}"; do compile "$module"; done
build_base
sandbox_image=$(sed -n 's/ *sandbox_image = "\(.*\)"/\1/p' "$image/etc/containerd/config.toml")
build_load_balancer
for module in "${modules[@]}"; do
	for name in $(images_of "$module"); do build_pod_image "$module" "$name"; done
done
for module in "${modules[@]}"; do build_node "$module"; done
docker image prune --force >/dev/null
