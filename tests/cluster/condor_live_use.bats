#!/usr/bin/env bats
# What running jobs use, on a real HTCondor pool. The tests follow one another.
load ../support/common
load ../support/cluster
load ../support/live_use

setup_file() {
	cluster_start condor --no-jobs
	[[ ! $CLUSTER ]] || submit_three_jobs --gpus 1 --gpu-type a100
}
teardown_file() { cluster_stop; }
setup() { cluster_enter && export MUSTER_CONFIG=$CLUSTER/muster.yaml; }

@test "a busy job and an idle one are seen live, and waste --now has the idle one" {
	check_both_are_seen_live
}

# The pool's monitor reports 30000 MiB, and a second of work every two; a loaded machine runs it late.
@test "without a recorder, the job's ad tells its means and peaks, but not the present" {
	local id
	id=$(id_of bare)
	eventually 120 shows '[true,30000]' query '.tables.jobs[0] | [.gpu_pct > 0, .gpu_mem_used_bytes / 1048576]' job "$id"
	assert_has "$(muster job "$id")" 'What its GPU does now is not known (condor, read'
	assert_equal "$(query '.tables.jobs[] | select(.name == "bare") | [.gpu_pct > 0, .gpu_now_pct, .idle_gpus]' jobs)" '[true,null,null]'
}

@test "the node's recorder learns from HTCondor whose job a cgroup is, and which GPU it holds" {
	local slot
	slot=$(as_admin condor_q "$(id_of bare)" -af RemoteHost)
	check_the_nodes_recorder "htcondor/condor_var_lib_condor_execute_$slot" "${slot#*@}"
}

@test "after an ingest, waste has the idle one" {
	check_the_idle_one_is_waste
}
