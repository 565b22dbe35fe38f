#!/bin/bash
# The node image's entrypoint, before kind's. A privileged node shares the host's kernel: keep it from changing anything global.
set -eu

# Only the network namespace's own sysctls can be written.
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
echo 1 >/proc/sys/net/ipv4/ip_forward

# The kubelet writes these unless they read as it wants, and exits if it cannot. So it gets plain files.
mkdir -p /kind/sysctl
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
	kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
	name=${setting%=*}
	file=/kind/sysctl/$(basename "$name")
	echo "${setting#*=}" >"$file"
	mount --bind "$file" "/proc/sys/$name"
done

# On cgroup v1, systemd mounts each controller of /proc/cgroups, which makes a hierarchy for the whole host. Show it only those that have one.
if [ ! -f /sys/fs/cgroup/cgroup.controllers ]; then
	awk 'NR == 1 || $2 != 0' /proc/cgroups >/kind/cgroups
	mount --bind /kind/cgroups /proc/cgroups
fi

exec "$@"
