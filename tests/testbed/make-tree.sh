#!/usr/bin/env bash
# Unpacks a Debian release with its schedulers into TREE. Nothing is started.
#   bookworm (Debian 12): Slurm 22.05
#   trixie   (Debian 13): Slurm 24.11 and HTCondor 23.9
#   testing:              whatever is newest; Slurm 26.05 and HTCondor 25 at the end of 2026
#
# Usage: make-tree.sh bookworm|trixie|testing TREE [MIRROR]
# Then:  TESTBED_TREE=TREE slurm-up.sh DIR      (or condor-up.sh)
# Needs root and debootstrap. MIRROR defaults to debootstrap's own choice.
# A finished tree holds the file .complete, which lists its packages. It only gains those it lacks.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=sandbox.sh
. "$(dirname -- "${BASH_SOURCE[0]}")/sandbox.sh"

(($# == 2 || $# == 3)) || die "usage: ${0##*/} bookworm|trixie|testing TREE [MIRROR]"
release=$1 tree=$2
PATH=$PATH:/usr/sbin:/sbin

# The libraries let a muster built on the host, sanitized or not, run inside.
packages=(slurmctld slurmd slurmdbd slurm-client munge mariadb-server iproute2 procps jq
	tzdata python3-venv libasan8 libubsan1 libjansson4 libsmartcols1 libncursesw6 libyaml-0-2)
case $release in
bookworm) packages+=(libglib2.0-0 libcurl4 libmicrohttpd12) ;;
trixie | testing) packages+=(libglib2.0-0t64 libcurl4t64 libmicrohttpd12t64 condor) ;;
*) die "unknown release '$release'" ;;
esac

# Some packages need /proc while they install. The mount is private, and ends with the command.
in_tree() {
	# shellcheck disable=SC2016
	unshare --mount sh -c 'mount -t proc proc "$1/proc" && exec chroot "$@"' sh "$@"
}

install_packages() {
	DEBIAN_FRONTEND=noninteractive in_tree "$1" apt-get install -qy --no-install-recommends --no-upgrade \
		-o Dpkg::Options::=--force-unsafe-io "${packages[@]}"
	chroot "$1" apt-get clean
	echo "${packages[*]}" >"$1/.complete"
}

# With libmariadb3 11.8.9 and later, slurmdbd's first query fails ("Number of columns in
# result"). Debian 12's client library works, so take it from the tree beside this one.
take_older_mariadb() {
	local lib own
	for lib in "$(dirname -- "$tree")"/bookworm/usr/lib/*/libmariadb.so.3; do
		own=$tree/usr/${lib##*/bookworm/usr/}
		[[ ! -e $lib ]] || cmp -s "$lib" "$own" || cp "$lib" "$own"
	done
}

if [[ -e $tree/.complete ]]; then
	[[ $(<"$tree/.complete") == "${packages[*]}" ]] || { chroot "$tree" apt-get update -q && install_packages "$tree"; }
	take_older_mariadb
	exit
fi
need debootstrap chroot unshare
[[ ! -e $tree ]] || die "$tree exists but is not complete; remove it"

mkdir -p "$(dirname -- "$tree")"
work=$(mktemp -d "$tree.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
debootstrap --variant=minbase "$release" "$work" "${@:3}"
# Forbids packages to start their services.
printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$work/usr/sbin/policy-rc.d"
install_packages "$work"

# The sandbox mounts its own copy over this file.
touch "$work/etc/hosts"
mv "$work" "$tree"
take_older_mariadb
