#!/bin/bash
# A private Docker engine, for a Linux machine that can pull nothing. It needs root and debootstrap.
#
#   engine.sh up             start it
#   engine.sh down           stop it, with all its containers
#   engine.sh run COMMAND    run a command beside it, or as it is if the engine is not up
#
# The engine has network, mount and process namespaces of its own. Its network has no route out, and it cannot write the
# host's sysctls. It installs nothing, and leaves only its files in the user's cache folder.
set -euo pipefail
. "$(dirname "$0")/env.sh"

cgroup=tenantry-machines
socket=$home/run/docker.sock

packages=(
	docker.io tini
	systemd systemd-sysv dbus util-linux mount kmod procps ca-certificates jq
	containerd runc containernetworking-plugins conntrack iptables nftables iproute2 ethtool
	haproxy busybox-static
)

install_debian() {
	[ -e "$debian" ] && return
	command -v debootstrap >/dev/null || fail "debootstrap is not on the PATH: install Debian's package of that name."
	echo "Installing Debian into $debian. This happens once, and takes some minutes."
	rm -rf "$debian.draft"
	mkdir -p "$home"
	unshare --mount debootstrap --variant=minbase --include="$(IFS=,; echo "${packages[*]}")" trixie "$debian.draft" >"$home/debootstrap.log" 2>&1 ||
		fail "debootstrap failed: see $home/debootstrap.log."
	mv "$debian.draft" "$debian"
}

# engine_pid prints the process that holds the namespaces, and fails if there is none. The file may be older than a reboot.
engine_pid() {
	local pid
	pid=$(cat "$home/pid" 2>/dev/null) || return
	grep -qa "engine.sh.serve" "/proc/$pid/cmdline" 2>/dev/null || return
	echo "$pid"
}

# serve runs in the new namespaces, and becomes the engine.
serve() {
	local root=$home/root
	mkdir -p "$root" "$home"/{scratch,run,data}
	mount -t tmpfs tmpfs "$home/scratch"
	mkdir "$home"/scratch/{upper,work}
	mount -t overlay overlay -o "lowerdir=$debian,upperdir=$home/scratch/upper,workdir=$home/scratch/work" "$root"
	mkdir -p "$root"/{var/lib/docker,usr/lib/modules,host}
	mount --bind "$home/run" "$root/run"
	mount --bind "$home/data" "$root/var/lib/docker"
	mount --rbind /sys "$root/sys"
	mount --rbind /dev "$root/dev"
	mount -t proc proc "$root/proc"

	# Only the network namespace's own sysctls can be written.
	mount --bind "$root/proc/sys" "$root/proc/sys"
	mount --bind "$root/proc/sys/net" "$root/proc/sys/net"
	mount -o remount,bind,ro "$root/proc/sys"

	# There is no resolver outside, so containers get only Docker's own names.
	rm -f "$root/etc/resolv.conf"
	echo 'nameserver 127.0.0.1' >"$root/etc/resolv.conf"

	cd "$root"
	pivot_root . host
	hash -r
	umount --lazy /host
	mount --make-rshared /
	ip link set lo up
	exec tini -- dockerd --cgroup-parent "/$cgroup" --group root
}

up() {
	[ "$(uname -s)" = Linux ] && [ "$(id -u)" = 0 ] || fail "The private engine needs Linux and root."
	command -v docker >/dev/null || fail "docker is not on the PATH: install Docker's client."
	engine_pid >/dev/null && return
	install_debian
	rm -rf "$home/run"
	setsid --fork bash -c 'echo $$ >"$0"; exec "$@"' "$home/pid" \
		unshare --net --mount --pid --fork --kill-child \
		env -i HOME="$HOME" XDG_CACHE_HOME="${XDG_CACHE_HOME:-}" PATH=/usr/sbin:/usr/bin:/sbin:/bin bash "$here/engine.sh" serve \
		</dev/null >"$home/dockerd.log" 2>&1
	for _ in $(seq 120); do
		if docker --host "unix://$socket" info >/dev/null 2>&1; then
			echo "The private engine is up. make engine-down stops it."
			return
		fi
		sleep 0.5
	done
	fail "The private engine did not start: see $home/dockerd.log."
}

down() {
	local pid
	pid=$(engine_pid) || return 0
	docker --host "unix://$socket" ps --all --quiet | xargs --no-run-if-empty docker --host "unix://$socket" rm --force --volumes >/dev/null || true

	# The end of a process namespace ends every process in it.
	kill -KILL "$pid"
	rm "$home/pid"

	# A cgroup can be removed only once its processes have gone.
	for _ in $(seq 60); do
		find /sys/fs/cgroup -depth -type d \( -name "$cgroup" -o -path "*/$cgroup/*" \) -delete 2>/dev/null && return
		sleep 0.5
	done
	fail "The cgroup $cgroup is still in use."
}

run() {
	local pid
	pid=$(engine_pid) || exec "$@"
	export DOCKER_HOST=unix://$socket
	# These are the versions that node-image.sh builds.
	KUBERNETES_VERSION=$(pinned_version node)
	KUBERNETES_VERSION_UPGRADE_FROM=$(pinned_version node-previous)
	export KUBERNETES_VERSION KUBERNETES_VERSION_UPGRADE_FROM
	export GOPROXY=off
	unset DOCKER_CONTEXT HTTP_PROXY HTTPS_PROXY http_proxy https_proxy
	exec nsenter --target "$pid" --net "$@"
}

case ${1:-} in
up | down | run | serve) "$@" ;;
*) fail "Usage: $0 up | down | run COMMAND..." ;;
esac
