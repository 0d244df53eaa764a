#!/usr/bin/env bats
# What running jobs use, on real Slurm. The tests follow one another.
load ../support/common
load ../support/cluster
load ../support/live_use

setup_file() {
	cluster_start slurm --no-jobs
	[[ ! $CLUSTER ]] || submit_three_jobs --gpus 1 --gpu-type a100
}
teardown_file() { cluster_stop; }
setup() { cluster_enter && export MUSTER_CONFIG=$CLUSTER/muster.yaml; }

@test "a busy job and an idle one are seen live, and waste --now has the idle one" {
	check_both_are_seen_live
}

@test "without a recorder, sstat tells the owner of CPUs and memory, and nobody else" {
	local id
	id=$(id_of bare)
	CLUSTER_USER=carol eventually 120 shows true query '.tables.jobs[0].mem_used_bytes | . > 50e6 and . < 90e6' job "$id"
	run -0 as_user carol muster job "$id"
	assert_has "$output" 'of memory (sstat, read'
	assert_has "$output" "'muster job $id --probe' reads"
	assert_equal "$(query '.tables.jobs[0] | [.mem_pct, .cpu_pct, .gpu_pct]' job "$id")" '[null,null,null]'
}

@test "--probe reads the GPU inside one's own job" {
	local id
	id=$(id_of bare)
	MUSTER_SYSFS=$CLUSTER/busy CLUSTER_USER=carol run -0 query '[.tables.gpus[] | [(.gpu_now_pct | round), .state, .gpu_pct]]' job "$id" --probe
	assert_equal "$output" '[[90,"busy",null]]'
	assert_fails 1 'only into your own jobs' job "$id" --probe
}

@test "the node's recorder learns from Slurm whose job a cgroup is, and which GPU it holds" {
	local id
	id=$(id_of bare)
	check_the_nodes_recorder "system.slice/slurmstepd.scope/job_$id" "$(as_admin squeue -h -j "$id" -o %N)"
}

@test "a task on two nodes is recorded on both, and its log stays its own" {
	muster submit --name wide --nodes 2 --mem 100M --command 'echo hello'
	eventually 180 shows '[2]' query '[.tables.jobs[].nodes]' plot "$(query '.tables.tasks[0].id' batch show wide)"
	assert_lacks "$(muster logs wide)" 'CPU time'
}

@test "after an ingest, waste has the idle one" {
	check_the_idle_one_is_waste
}
