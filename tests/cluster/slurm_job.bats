#!/usr/bin/env bats
# job and hoarding on a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
load ../support/common
load ../support/cluster

setup_file() { cluster_start slurm; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

id_of() { as_admin sacct -anXP -S now-1days --name "$1" -o JobID | head -1 | sed 's/_.*//'; }
# sacct finds a job by its id a moment before it finds it by its time.
is_listed() { as_admin sacct -anXP -S now-1days -E now -o JobID | grep -qx "$1"; }
has_state() { [[ $(as_admin sacct -anXP -j "$1" -o State) == "$2" ]]; }

@test "with no store, job finds finished, running and requeued jobs and whole arrays" {
	run query '(.tables.jobs[] | [.name, .state, .gpus, .tasks, .runs]), [.tables.steps[].step]' \
		job "slurm-$(id_of finished).out" "$(id_of train)" "$(id_of sweep)" "$(id_of requeued)"
	assert_has "$output" '["finished","COMPLETED",1,1,1]
["train","RUNNING",4,1,1]
["sweep","RUNNING",1,10,3]
["requeued","'
	assert_has "$output" '"0","1"'
	assert_equal "$(query '.tables.jobs[0].state' job "$(id_of sweep)_7")" PENDING
	assert_fails 1 "no job '99999'" job 99999
}

@test "job knows what ended after the last ingest, and hoarding the nodes that it saw" {
	id=$(as_user alice sbatch --parsable -J hog -t 5 -w gpu03 --gpus=1 --mem=96000M --wrap 'sleep 300')
	eventually 90 has_state "$id" RUNNING
	sleep 1
	muster ingest
	as_admin scancel "$id"
	eventually 90 has_state "$id" 'CANCELLED by 0'
	assert_equal "$(query '[.tables.jobs[].state]' job "$id")" '["CANCELLED"]'
	# It has one of the node's 4 GPUs, and 96,000 of its 128,000 MiB.
	assert_equal "$(query ".tables.jobs[] | select(.id == \"$id\") | [.gpu_share_pct, .mem_share_pct, .excess_pct]" \
		report hoarding --min-elapsed 0)" '[25,75,50]'
}

@test "a job that starts nothing on its second node is measured on one, and its release is stored" {
	id=$(as_user alice sbatch --parsable -t 1 -N 2 -o /dev/null --mem=1G --wrap 'seq 9999999 >/dev/null')
	eventually 90 has_state "$id" COMPLETED
	eventually 60 is_listed "$id"
	muster ingest
	assert_equal "$(query '.tables[][0] | [.[]]' sql "SELECT scheduler_release, cpu_cover_pct, cpu_pct FROM jobs WHERE id = '$id'")" \
		"[\"$(as_admin sinfo -V | sed 's/.* //')\",50,null]"
}
