#!/usr/bin/env bats
# The live views of the sample jobs of testbed/slurm-up.sh, which stay as they are.
load ../support/common
load ../support/cluster

setup_file() { cluster_borrow; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

HELD='[.tables.holders[] | [.user, .gpus]]'
SAMPLE_HOLDERS='[["alice",6],["bob",4],["carol",3],["dave.longusername",1]]'

@test "who shows what each user holds, whichever way they asked" {
	assert_equal "$(query "$HELD" who)" "$SAMPLE_HOLDERS"
	assert_equal "$(query '.tables.holders[0] | [.cpus, .nodes, .running, .pending, .gpus_pending]' who -p gpu)" '[10,2,3,9,9]'
}

@test "a type that the accounting does not track is still named" {
	assert_equal "$(query '[.tables.holders[] | [.gpu_type, .gpus]]' who carol --by gpu-type)" '[["a100",2],["v100",1]]'
}

@test "drained and down GPUs are not free" {
	assert_equal "$(query '.tables.totals[0] | [.gpus, .gpus_held, .gpus_free, .gpus_unavailable]' who)" '[24,14,2,8]'
	assert_equal "$(query '.tables.nodes | length' nodes)" 8
	assert_has "$(muster nodes)" 'gpu05 is drained (ECC errors | ticket=42)'
}

@test "a name with a pipe and a newline arrives whole" {
	assert_equal "$(query '.tables.jobs[].name' jobs --user dave.longusername --state R)" $'odd|name with spaces\nsecond line'
}

@test "the user's own Slurm defaults change nothing" {
	export SQUEUE_USERS=bob SQUEUE_STATES=PENDING SQUEUE_FORMAT='%j %i' SINFO_PARTITION=cpu SLURM_TIME_FORMAT=relative
	assert_equal "$(query "$HELD" who)" "$SAMPLE_HOLDERS"
	assert_equal "$(query '.tables.totals[0].gpus' who)" 24
}

@test "--me is the caller" {
	assert_equal "$(CLUSTER_USER=bob query '[.tables.jobs[].user] | unique' jobs --me)" '["bob"]'
}
