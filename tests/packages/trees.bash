# shellcheck shell=bash disable=SC2154
# Throw-away copies of a minimal Debian, for the slow checks of `make test-packages`.

TREES=${MUSTER_TREES:-/var/cache/muster-testbed}

# Sets TREE to a new copy, with the ordinary user `student`. Call tree_remove from teardown().
tree_make() {
	((EUID == 0)) || skip_unless_ci "a Debian tree needs root"
	if [[ ! -e $TREES/minimal ]]; then
		rm -rf --one-file-system "$TREES/minimal.new"
		PATH=$PATH:/usr/sbin debootstrap --variant=minbase bookworm "$TREES/minimal.new" >/dev/null
		mv "$TREES/minimal.new" "$TREES/minimal"
	fi
	TREE=$(mktemp -d /tmp/muster-tree.XXXXXX)
	cp -a "$TREES/minimal/." "$TREE"
	cp -L /etc/resolv.conf /etc/hosts "$TREE/etc"
	in_tree root useradd -m student
}

tree_remove() { [[ ! ${TREE-} ]] || rm -rf --one-file-system "$TREE"; }

# in_tree USER COMMAND...: runs it in that user's home, with none of our environment. Its mounts
# and its processes end with it.
in_tree() {
	local home=/home/$1
	[[ $1 != root ]] || home=/root
	# shellcheck disable=SC2016
	unshare --mount --pid --fork --kill-child bash -ec '
		mount --rbind "$1" "$1"
		mount -t proc proc "$1/proc"
		mount --rbind /dev "$1/dev"
		mkdir -p "$1$2" && mount --bind "$2" "$1$2"
		# Not chroot, which the test clusters would leave on entering their namespaces.
		cd "$1" && pivot_root . mnt && cd / && hash -r && umount -l /mnt
		exec setpriv --reuid="$3" --regid="$3" --init-groups env -iC "$4" HOME="$4" LANG=C.UTF-8 \
			PATH=/usr/local/bin:/usr/sbin:/usr/bin "${@:5}"' - "$TREE" "$TREES" "$1" "$home" "${@:2}"
}

# A site may inspect TLS with an authority of its own, which the tree must trust as we do.
tree_trust_our_authorities() {
	install -D /etc/ssl/certs/ca-certificates.crt "$TREE/opt/authorities.crt"
	TRUSTING=(env NODE_EXTRA_CA_CERTS=/opt/authorities.crt SSL_CERT_FILE=/opt/authorities.crt
		CONDA_SSL_VERIFY=/opt/authorities.crt MAMBA_SSL_VERIFY=/opt/authorities.crt)
	export TRUSTING
}

# tree_clone USER: puts a clone of the committed project at ~USER/muster.
tree_clone() {
	local home=/home/$1
	[[ $1 != root ]] || home=/root
	git clone -q "file://$ROOT" "$TREE$home/muster"
	in_tree root chown -R "$1:" "$home/muster"
}
