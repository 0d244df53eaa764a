#!/usr/bin/env bash
# Starts or stops the Slurm in $SHARED_CLUSTER, for the files that call cluster_borrow. ctest runs it.
#
# Usage: shared.sh up|down
set -euo pipefail
ROOT=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source-path=SCRIPTDIR source=../support/cluster.bash
. "$ROOT/tests/support/cluster.bash"

# An interrupted run may have left one.
if [[ -d $SHARED_CLUSTER/c ]]; then
	CLUSTER=$SHARED_CLUSTER/c CLUSTER_KIND=slurm cluster_stop
fi
if [[ $1 == up ]] && ((EUID == 0)); then
	mkdir -p "$SHARED_CLUSTER"
	CLUSTER_PARENT=$SHARED_CLUSTER cluster_start slurm >"$SHARED_CLUSTER/log" 2>&1 || { cat "$SHARED_CLUSTER/log" && exit 1; }
fi
