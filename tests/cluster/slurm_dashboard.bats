#!/usr/bin/env bats
# The Now page on a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
# shellcheck disable=SC2154,SC2016
load ../support/common
load ../support/cluster
load ../support/serve

setup_file() { [[ ${MUSTER_SANITIZE-} ]] || cluster_borrow; }
teardown_file() { cluster_stop; }

setup() {
	need_browser
	cluster_enter
}

@test "the Now page shows the cluster to an ordinary user" {
	local socket=$CLUSTER/home/alice/http.sock
	# The cluster has a network of its own, which a Unix socket reaches across.
	as_user alice bash -c 'echo $$ >serve.pid; MUSTER_TOKEN=alices exec muster serve --listen unix:http.sock --refresh 1h' 3>&- &
	eventually 90 test -S "$socket"
	assert_equal "$(stat -c %a "$socket")" 600
	URL=http://localhost TOKEN=alices await_snapshot --unix-socket "$socket"
	SOCKET=$socket TOKEN=alices node "$ROOT/tests/web/slurm.test.js" 3>&-
	as_user alice bash -c 'kill -TERM "$(<serve.pid)"'
	wait $!
}
