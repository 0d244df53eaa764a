#!/usr/bin/env bats
# shellcheck disable=SC2016,SC1003
# submit and batch on a real HTCondor pool.
load ../support/common
load ../support/cluster
load ../support/submit

SHOW_GPU='echo "$CUDA_VISIBLE_DEVICES"'

# submit_other NAME LINE...: without muster.
submit_other() {
	printf '%s\n' "batch_name = $1" "output = $1.\$(Process).out" "error = $1.\$(Process).err" 'getenv = true' "${@:2}" |
		as_user alice condor_submit -terse - | cut -d. -f1 >"$CLUSTER/home/alice/$1.id"
}

setup_file() {
	cluster_start condor --no-jobs
	[[ $CLUSTER ]] || return 0
	unset XDG_STATE_HOME
	export MUSTER_CONFIG=/dev/null
	printf '#!/bin/sh\nseq 5; [ $1 = 0 ] || python3 -c "import absent"\n' | put theirs.sh
	submit_other theirs 'executable = theirs.sh' 'arguments = $(Process)' 'queue 3'
	submit_other quiet 'executable = /bin/true' queue
	submit_other sleepers 'executable = /bin/sleep' 'arguments = 600' 'queue 3'
	queue_common_batches
	# On a machine with GPUs, HTCondor sets the variable itself, and may reuse a slot that has one.
	queue_training_batches 12s 'echo "GPUs: ${CUDA_VISIBLE_DEVICES-none}"' "--requirements 'Machine == \"cpu01.pool.test\"'"
	queue mixed --gpus 1 --gpu_mem 40 --requirements 'Machine == "gpu02.pool.test"' --queue_count 2 --command "$SHOW_GPU"
	queue flat --gpus 1 --gpu_mem 11 --requirements 'Machine == "gpu03.pool.test"' --command "$SHOW_GPU"
	queue too-small --gpus 1 --gpu_mem 12 --requirements 'Machine == "gpu03.pool.test"' --command true
	queue largest --gpus 2 --gpu_mem 80 --command "$SHOW_GPU"
	queue typed --gpus 1 --gpu-type 2080ti --command "$SHOW_GPU"
	queue options --cores 3 --mem 2 --account vision --low_prio --rank 'TARGET.Machine == "cpu01.pool.test"' \
		--raw 'request_disk = 10M' --command 'grep -E "^(Request(Cpus|Memory|Disk)|AcctGroup|JobPrio|Rank) " "$_CONDOR_JOB_AD" | sort'
	queue slow --time 2s --command 'sleep 600'
	queue held --raw 'hold = true' --command true
}
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "what the pool cannot do is refused" {
	assert_fails 1 'the largest has 81 GB' submit --gpus 1 --gpu_mem 100 --command true
	assert_fails 1 "no 'h100' GPU" submit --gpus 1 --gpu-type h100 --command true
	assert_fails 1 'offers 16 cores, 125G' submit --cores 17 --command true
	assert_fails 1 'HTCondor would ignore this' submit --raw 'priorty = 5' --command true
	assert_fails 2 'use --requirements' submit --raw 'Requirements = true' --command true
	assert_fails 2 'do not match' submit --gpus 1 --gpu_mem 11 --requirements 'true) || (true' --command true
	assert_fails 2 'HTCondor cannot honour --partition' submit --partition gpu --command true
	CLUSTER_USER=bob assert_fails 1 'Parse error' submit --requirements 'Memory >' --command true
	[[ ! -e $CLUSTER/home/bob/.condor_jobs ]]
}

@test "commands, paths and names arrive intact" {
	check_quoting
	assert_has "$(folder_of exact)" /.condor_jobs/
	eventually 90 bash -c '"$0" condor_history -af JobBatchName | grep -qxF "$1"' "$CLUSTER/run" 'awk"ward $(x) \'
}

@test "a real venv is activated, and a missing one fails the job" { check_venv; }
@test "a real conda environment is activated" { check_conda; }
@test "retry runs only the failed tasks, with new resources, and keeps their logs" { check_retry; }
@test "--wait tells of a failure, and logs follows a task to its end" { check_wait; }
@test "--after waits for a batch to succeed" { check_after; }
@test "--J is never exceeded" { check_limit; }

@test "--gpu_mem lands on the right device, and --requirements adds to it" {
	assert_equal "$(printed mixed 0) $(printed mixed 1)" 'GPU-b2000002 GPU-b2000002'
	[[ $(printed flat 0) == CUDA[01] && $(printed typed 0) == CUDA[01] ]]
	[[ $(printed largest 0) == GPU-a100000?,GPU-a100000? ]]
	assert_equal "$(states_of too-small)" PENDING
}

@test "every resource option reaches the job" {
	assert_equal "$(printed options 0)" 'AcctGroup = "vision"
JobPrio = -10
Rank = TARGET.Machine == "cpu01.pool.test"
RequestCpus = 3
RequestDisk = 10240
RequestMemory = 2048'
}

@test "a script's #SBATCH lines are translated, and the rest are named" {
	assert_equal "$(printed scripted 0 | xargs)" 'RequestCpus = 4 RequestGPUs = 1 RequestMemory = 3072'
	assert_has "$(<"$CLUSTER/scripted.notes")" 'left out: --mail-type=NONE'
}

@test "--nodes runs the command on each node, and they find each other" { check_nodes; }
@test "--resume signals a task before its limit, queues it again so often, and keeps its output" { check_resume; }
@test "a task that is submitted from a job has none of its GPUs" {
	await outer
	assert_equal "$(printed inner 0)" 'GPUs: none'
}

@test "logs, job and --after take the jobs of other tools" { check_other_jobs .; }
@test "attach and cancel take them too" { check_other_jobs_end .; }

in_history() { [[ $(as_admin condor_history -constraint "JobBatchName == \"$1\"" -af ClusterId) ]]; }

@test "a task that runs out of time is removed, and retry proposes more" {
	await slow
	assert_equal "$(states_of slow)" TIMEOUT
	eventually 60 in_history slow
	muster ingest --store ingested
	assert_equal "$(query '.tables.jobs[] | select(.name == "slow").state' jobs --all --store ingested)" TIMEOUT
	assert_equal "$(query '[.tables.jobs[0].state, .tables.advice[0].option]' job "$(query '.tables.tasks[0].id' batch show slow)" --store ingested)" \
		'["TIMEOUT","allowed_execute_duration = 60"]'
	assert_has "$(muster batch retry slow --dry-run 2>&1)" 'the proposal is --time 1m'
}

@test "a held task shows its reason, and one held for memory is retried with more" {
	assert_has "$(query '.tables.tasks[0] | "\(.state): \(.reason)"' batch show held)" 'HELD: submitted on hold'
	queue greedy --raw 'periodic_hold = JobStatus == 2 && RequestMemory < 200' \
		--raw 'periodic_hold_reason = "memory usage exceeded request_memory"' \
		--command 'grep -q "^RequestMemory = 1024" "$_CONDOR_JOB_AD" || sleep 600'
	eventually 120 has_states greedy OUT_OF_MEMORY
	assert_equal "$(query '[.tables.jobs[0].state, .tables.advice[0].option]' job "$(query '.tables.tasks[0].id' batch show greedy)")" \
		'["OUT_OF_MEMORY","request_memory = 1G"]'
	muster batch retry greedy --grow --wait
	assert_equal "$(as_admin condor_q -allusers -constraint 'JobBatchName == "greedy" && JobStatus == 5' -af ClusterId)" ''
}

# The pool has no sshd, so these go only as far as HTCondor's own programs.
@test "-i and attach hand over to HTCondor" {
	printf '#!/bin/sh\necho "ssh $*"\n' | put own/condor_ssh_to_job
	eventually 120 has_states endless 'RUNNING PENDING PENDING'
	local path=PATH=$CLUSTER/home/alice/own:$CLUSTER/bin:/usr/bin
	run -0 as_user alice env "$path" muster batch attach endless
	assert_has "$output" "ssh $(query '.tables.tasks[0].id' batch show endless)"
	run -0 as_user alice env "$path" fly -i --name shell --cores 2 --gpus 1 --gpu_mem 80 --venv 'my venv'
	assert_has "$output" 'ssh -auto-retry'
	assert_equal "$(as_admin condor_q -allusers -constraint 'JobBatchName == "shell"' -af InteractiveJob RequestCpus)" 'true 2'
}

@test "cancel stops the running and the waiting tasks" { check_cancel; }
