# What the scripts of this folder share. Source it.

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
repository=$(realpath "$here/../../..")

# Everything that the private engine keeps is here, outside the clone.
home=${XDG_CACHE_HOME:-$HOME/.cache}/tenantry/machines
# A Debian system. The engine runs from it, and the node image is made of it.
debian=$home/debian

fail() {
	echo "$*" >&2
	exit 1
}

# pinned_version MODULE-FOLDER is the version of Kubernetes that a module of test/tools pins.
pinned_version() {
	awk '$1 == "k8s.io/kubernetes" {print $2}' "$repository/test/tools/$1/go.mod"
}
