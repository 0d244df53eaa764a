# shellcheck shell=bash disable=SC2154
# A real scheduler for one bats file, or one that it shares with others. Load common.bash first.

# cluster_start slurm|condor [OPTION...]: call from setup_file(). Sets CLUSTER to its folder.
# The program is copied there, as the cluster's users may not be able to reach the build.
cluster_start() {
	local tree=${MUSTER_TREES:-/var/cache/muster-testbed}/${TESTBED_RELEASE:-trixie} parent
	export CLUSTER='' CLUSTER_KIND=$1
	[[ $EUID == 0 && -e $tree/.complete ]] || return 0
	parent=${CLUSTER_PARENT:-$(mktemp -d /tmp/muster-test.XXXXXX)}
	chmod 755 "$parent"
	CLUSTER=$parent/c
	TESTBED_TREE=$tree "$ROOT/tests/testbed/$1-up.sh" "$CLUSTER" "${@:2}" 3>&-
	mkdir -p "$CLUSTER/bin/lib"
	cp -P "$MUSTER_BUILD"/{muster,muster-record,eacctview,fly,fly.py} "$CLUSTER/bin"
	cp "${MUSTER_DUCKDB:-$MUSTER_DEPS/duckdb/libduckdb.so}" "$CLUSTER/bin/lib"
	chmod -R a+rX "$CLUSTER/bin"
}

# In place of cluster_start, for a file that changes no job, node or setting: it gets the Slurm with the sample
# jobs that ctest keeps for all such files. Run by hand, it starts its own.
cluster_borrow() {
	if [[ -d ${SHARED_CLUSTER-}/c ]]; then
		export CLUSTER=$SHARED_CLUSTER/c CLUSTER_KIND=''
	else
		cluster_start slurm
	fi
}

# Call from teardown_file().
cluster_stop() {
	[[ $CLUSTER && $CLUSTER_KIND ]] || return 0
	"$ROOT/tests/testbed/$CLUSTER_KIND-down.sh" "$CLUSTER"
	rm -rf "${CLUSTER%/c}"
}

# Call from setup(), in place of isolate. From then on `muster` runs in the cluster, as alice or
# as $CLUSTER_USER.
cluster_enter() {
	[[ $CLUSTER ]] || skip_unless_ci "a real scheduler needs root, and its tree from 'make test'"
	isolate
	unset XDG_CACHE_HOME TMPDIR
	# shellcheck disable=SC2317
	muster() { as_user "${CLUSTER_USER:-alice}" muster "$@"; }
}

# as_user USER COMMAND...: runs it in the cluster, in that user's home.
as_user() {
	(cd "$CLUSTER/home/$1" && "$CLUSTER/run" -u "$1" env "PATH=$CLUSTER/bin:/usr/bin:/bin" "${@:2}")
}

as_admin() { (cd "$CLUSTER" && "$CLUSTER/run" "$@"); }

# eventually SECONDS COMMAND...: polls until it succeeds.
eventually() {
	local deadline=$((SECONDS + $1))
	until "${@:2}" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "still failing after $1 s: ${*:2}" || return
		sleep 0.2
	done
}
