#!/usr/bin/env bats
# The dashboard in Chromium. These start the servers; the walks are in tests/web/.
# shellcheck disable=SC2154
load ../support/common
load ../support/serve
load ../support/slurm

setup() {
	isolate
	need_browser
}
teardown() { serve_stop; }

walk() { URL=$URL TOKEN=$TOKEN PROXY_SECRET=$PROXY_SECRET node "$ROOT/tests/web/$1.test.js" 3>&-; }

@test "every page works on the demo, for each role" {
	configure_roles
	serve_start --demo --base-path /node/muster --refresh 1h
	await_snapshot
	walk demo
	walk views
}

@test "controls keep what is typed and clicked, and a token may hold a plus" {
	configure_roles
	export MUSTER_TOKEN=with+a/plus=in-it
	serve_start --demo --base-path /node/muster --refresh 1h
	await_snapshot
	walk controls
}

@test "names full of HTML stay text, and a scheduler's failure shows" {
	slurm_stand_ins "$(jq -n --arg user "$HOSTILE_USER" --arg name "$HOSTILE_NAME" '[
		{JobID: 7, UserName: $user, Account: $user, Name: $name, NodeList: "g1", "tres-alloc": "cpu=1,gres/gpu=1"},
		{JobID: 8, UserName: $user, Name: $name, State: "PENDING", Reason: $name, "tres-alloc": "cpu=1,gres/gpu=1"}]')" \
		"$(jq -n --arg name "$HOSTILE_NAME" '[{NodeList: "g1", Gres: "gpu:a100:2", GresUsed: "gpu:a100:1"},
		{NodeList: "g2", StateComplete: "idle+drain", Reason: $name, Gres: "gpu:a100:2", GresUsed: "gpu:a100:0"}]')"
	{ echo "$SACCT_HEADER" && past_job 1 "$HOSTILE_USER" "$HOSTILE_USER" "$HOSTILE_NAME" 2; } >jobs.psv
	muster ingest jobs.psv --store store
	configure_roles
	serve_start --store store --refresh 3
	await_snapshot
	export HOSTILE_USER HOSTILE_NAME SQUEUE=$STAND_INS/squeue
	walk hostile
}
