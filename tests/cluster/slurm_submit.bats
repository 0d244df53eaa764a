#!/usr/bin/env bats
# shellcheck disable=SC2016,SC1003
# submit and batch on a real Slurm, whose arrays hold only 3 tasks.
load ../support/common
load ../support/cluster
load ../support/submit

arrays_are_small() { as_admin scontrol show config | grep -q 'MaxArraySize *= 3$'; }
is_running() { [[ $(as_admin squeue -h -t R -n "$1") ]]; }
job_of() { as_admin squeue -h -t all -n "$1" -O "$2" | xargs; }

setup_file() {
	cluster_start slurm --no-jobs
	[[ $CLUSTER ]] || return 0
	unset XDG_STATE_HOME
	export MUSTER_CONFIG=/dev/null
	echo MaxArraySize=3 >>"$CLUSTER/etc/slurm.conf"
	as_admin scontrol reconfigure
	eventually 60 arrays_are_small

	# Slurm looks for jobs that are out of time only twice a minute, so this one goes first.
	queue slow --time 10 --command 'sleep 600'
	eventually 60 is_running slow
	as_admin scontrol update JobId="$(job_of slow JobID)" EndTime=now+1

	put theirs.sbatch <<-'SCRIPT'
		#!/bin/sh
		#SBATCH -J theirs -a 0-2 -o %x-%A.%3a.txt
		seq 5; [ $SLURM_ARRAY_TASK_ID = 0 ] || python3 -c 'import absent'
	SCRIPT
	as_user alice sh -c 'sbatch --parsable -p cpu theirs.sbatch >theirs.id; sbatch -p cpu -J quiet --wrap true
		sbatch --parsable -p cpu -J sleepers -a 0-2 --wrap "sleep 600" >sleepers.id'
	queue_common_batches
	queue_training_batches 1h 'srun -n1 echo "GPUs: ${CUDA_VISIBLE_DEVICES-none}"'
	queue warned --nodes 2 --raw=--signal=B:USR1@280 --command 'trap "echo saved \$RANK; exit" USR1; echo ready; while :; do sleep 0.2; done'
	queue split --queue_count 8 --command 'echo "out $MUSTER_TASK"; echo "err $MUSTER_TASK" >&2'
	queue large-gpu --gpus 1 --gpu_mem 40 --raw '--nodelist gpu03' --command 'echo "$SLURM_JOB_GPUS"'
	queue typed --gpus 2 --gpu-type V100 --raw=-wgpu03 --command 'echo "$SLURM_JOB_GPUS"'
	queue any-gpu --gpus 3 --gpu_mem 20 --raw '--exclude=gpu[01-02]' --command 'echo "$SLURMD_NODENAME"'
	SBATCH_TIMELIMIT=7 SBATCH_ARRAY_INX=0-1 queue options --cores 3 --mem 2 --time 90m --partition short \
		--account vision --qos scavenger --low_prio --command 'echo "$SLURM_CPUS_PER_TASK $SLURM_MEM_PER_NODE"'
	queue held --raw=--hold --command true
}
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "a request that could never start is refused, with what the cluster offers" {
	assert_fails 1 'offers 16 cores, 125G, 4 GPUs' submit --gpus 5 --command true
	assert_fails 1 'more than 125G' submit --mem 1T --command true
	assert_fails 1 'partition short allows 4h at most; it fits --partition' submit --partition short --time 5h --command true
	assert_fails 1 'QoS scavenger allows one job 1d' submit --qos scavenger --time 2d --command true
	SBATCH_QOS=scavenger assert_fails 1 'QoS scavenger allows' submit --time 2d --command true
	as_admin sacctmgr -i modify user bob where account=nlp set DefaultQOS=scavenger
	CLUSTER_USER=bob assert_fails 1 'QoS scavenger allows' submit --time 2d --command true
	CLUSTER_USER=bob muster submit --account vision --time 2d --dry-run --command true
	assert_fails 1 'the largest, a100, has 80 GB' submit --gpus 1 --gpu_mem 90 --command true
	assert_fails 1 'it fits --partition gpu' submit --partition cpu --gpu_mem 40 --command true
	assert_fails 1 'the cluster has a100, v100' submit --gpus 1 --gpu-type h100 --command true
	assert_fails 2 'Slurm cannot honour --rank' submit --rank Memory --command true
}

@test "Slurm's own refusal is shown, and leaves no batch behind" {
	CLUSTER_USER=bob assert_fails 1 'Invalid account' submit --raw=--account=guests --command true
	CLUSTER_USER=bob assert_fails 1 "unrecognized option '--ear" submit --ear --command true
	[[ ! -e $CLUSTER/home/bob/.muster_jobs ]]
}

@test "a split submission that fails midway says what was queued, and retry queues the rest" {
	export CLUSTER_USER=carol
	as_admin sacctmgr -i modify user carol set MaxSubmitJobs=4
	eventually 60 bash -c '"$0" scontrol show assoc_mgr users=carol flags=assoc | grep -q "MaxSubmitJobs=4"' "$CLUSTER/run"
	assert_fails 1 'allows carol 4 queued jobs' submit --queue_count 6 --dry-run --command true
	# As when the limit is one that the checks cannot see.
	run -1 muster submit --no-check --queue_count 6 --mem 100M --command 'until [ -e go ]; do sleep 0.2; done'
	[[ $output == *AssocMaxSubmitJobLimit*'queued: tasks 0-2, as job '[0-9]*'; not queued: tasks 3-5;'* ]]
	touch "$CLUSTER/home/carol/go"
	eventually 60 has_states until 'COMPLETED COMPLETED COMPLETED NOT_QUEUED NOT_QUEUED NOT_QUEUED'
	eventually 60 muster batch retry --wait
	assert_equal "$(query '.tables.batch[0].completed' batch show)" 6
}

@test "commands, paths and names arrive intact" {
	check_quoting
	assert_equal "$(as_admin squeue -h -t all -o %j | grep -cxF 'awk"ward $(x) \')" 3
}

@test "a real venv is activated, and a missing one fails the job" { check_venv; }
@test "a real conda environment is activated" { check_conda; }
@test "retry runs only the failed tasks, with new resources, and keeps their logs" { check_retry; }
@test "--after waits for a batch to succeed" { check_after; }
@test "--wait tells of a failure, and logs follows a task to its end" { check_wait; }

@test "a batch larger than MaxArraySize runs every task once, into its own files" {
	await split
	assert_equal "$(query '.tables.batch[0].job_id | split(",") | length' batch show split)" 3
	cd "$(folder_of split)"
	assert_equal "$(cat ./*.out ./*.err)" "$(printf 'out %s\n' {0..7} && printf 'err %s\n' {0..7})"
	assert_equal "$(echo ./*.job)" './0.job ./3.job ./6.job'
}

@test "--gpu_mem and --gpu-type land on the right devices" {
	[[ $(printed large-gpu 0) == [01] ]]
	assert_equal "$(printed typed 0)" 2,3
	assert_equal "$(printed any-gpu 0)" gpu04
}

@test "every resource option reaches the job, whatever SBATCH_ variables say" {
	assert_equal "$(printed options 0)" '3 2048'
	assert_equal "$(job_of options TimeLimit,Partition,Account,QOS,Nice)" '1:30:00 short vision scavenger 10000'
}

@test "a script's #SBATCH lines are honoured" { assert_equal "$(printed scripted 0 | xargs)" '4 1 3072'; }
@test "--nodes runs the command on each node, and they find each other" { check_nodes; }
@test "a task that is submitted from a job has its own GPUs and steps" {
	await outer
	assert_equal "$(printed inner 0)" 'GPUs: none'
}

has_printed() { [[ $(grep -c "$2" "$(folder_of "$1")/0.out") == "$3" ]]; }
# As --signal does, which Slurm would take half a minute over.
warn() { as_user alice scancel --batch --signal=USR1 "$(job_of "$1" JobID)"; }
# Slurm lets a job pause for two minutes after a requeue. If it starts again too soon after its last run was revoked,
# the launch fails and the job is held.
is_resumed() {
	has_printed "$1" run 2 && return
	[[ $(job_of "$1" State) == PENDING ]] || return
	sleep 2
	as_admin scontrol release "$(job_of "$1" JobID)"
	as_admin scontrol update JobId="$(job_of "$1" JobID)" StartTime=now
	false
}

@test "a signal to the batch shell reaches the program on every node" {
	eventually 120 has_printed warned ready 2
	warn warned
	assert_equal "$(printed warned 0 | sort | xargs)" 'ready ready saved 0 saved 1'
}

@test "--resume queues a task again after its signal, so often, and keeps its output" {
	assert_has "$(<"$(folder_of resumed)/0.job")" --signal=B:USR1@300
	for name in resumed unfinished; do eventually 120 has_printed $name run 1 && warn $name; done
	for name in resumed unfinished; do
		eventually 90 is_resumed $name ||
			fail "$(tail "$(folder_of $name)"/0.{log,out,err}; as_admin squeue -o '%i %j %T %r'; tail -n 30 "$CLUSTER"/log/slurmctld.log)"
	done
	warn unfinished
	check_resume
}

@test "logs, job and --after take the jobs of other tools" { check_other_jobs _; }
@test "attach and cancel take them too" { check_other_jobs_end _; }

@test "logs finds the files of a job that has left the queue" {
	printf '#!/bin/sh\n' | put forgetful/squeue
	eventually 60 as_user alice env "PATH=$CLUSTER/home/alice/forgetful:$CLUSTER/bin:/usr/bin" sh -c 'muster logs theirs 0 | grep -qx 5'
}

@test "a job goes to the chosen cluster, and is checked, listed and cancelled there" {
	local conf=$CLUSTER/etc/second.conf
	mkdir "$CLUSTER/second"
	# Its one node has no daemon, and Slurm does not schedule its memory.
	sed -E "/^(NodeName|PartitionName|DefMemPerCPU|AccountingStorageEnforce)/d; s/=testbed/=second/; s|/state|/second|
		s/slurmctld.log/second.log/; s/CR_Core_Memory/CR_Core/" "$CLUSTER/etc/slurm.conf" >"$conf"
	printf '%s\n' SlurmctldPort=16817 'NodeName=far01 NodeHostname=head Port=17099 CPUs=64 RealMemory=1' 'PartitionName=far Nodes=far01 Default=YES' >>"$conf"
	as_admin setsid --fork slurmctld -D -f "$conf" &>/dev/null 3>&-
	eventually 60 as_admin sinfo -M second
	assert_has "$(SLURM_CLUSTERS=second muster submit --name far --cores 64 --command true)" 'on second as job 1, with 64 cores, no GPU.'
	assert_equal "$(SLURM_CLUSTERS=second query '[.tables.jobs[].name]' jobs)" '["far"]'
	assert_equal "$(query '[.tables.nodes[].name]' nodes -M second)" '["far01"]'
	assert_fails 1 "no partition 'gpu'" submit -M second --partition gpu --command true
	assert_has "$(query .title status -M second)" second
	assert_equal "$(query '[.tables.batches[].name]' batch list -M second)" '["far"]'
	# This cluster has a job 1 too.
	eventually 60 muster job far
	assert_equal "$(query '.tables.jobs[] | [.name, .mem_bytes]' job far)" '["far",null]'
	assert_equal "$(SLURM_CLUSTERS=second query '.tables.jobs[].name' job 1)" far
	assert_fails 2 "'far' is on the cluster second" submit --after far --command true
	SLURM_CLUSTERS=second assert_fails 2 "'held' is on the cluster testbed" submit --after held --command true
	assert_has "$(query .notes jobs -M second,testbed)" "only this machine's cluster"
	assert_has "$(muster cancel 1 -M second)" "of 'far'"
	assert_equal "$(as_admin squeue -M second -h -t all -o %T | tail -n 1)" CANCELLED
}

@test "a held task shows its reason" {
	assert_equal "$(query '.tables.tasks[0] | [.state, .reason]' batch show held)" '["HELD","JobHeldUser"]'
}

# on_terminal INPUT COMMAND
on_terminal() { as_user alice env SHELL=/bin/bash script -qec "$2" /dev/null <<<"$1"; }

@test "-i and attach give a shell on a node" {
	local shown
	shown=$(on_terminal 'echo "got $SLURM_CPUS_PER_TASK $(command -v python)"; exit' "fly -i --cores 2 --venv 'my venv'")
	assert_has "$shown" "got 2 $CLUSTER/home/alice/my venv/bin/python"
	eventually 120 has_states endless 'RUNNING PENDING PENDING'
	assert_has "$(on_terminal 'echo "in $SLURM_JOB_ID."; exit' 'muster batch attach endless 0')" "in $(as_admin squeue -h -t R -n endless -o %A)."
	assert_fails 1 'task 1 is PENDING' batch attach 1 endless
}

@test "cancel stops the running and the waiting tasks" { check_cancel; }
@test "--J holds over the arrays of a split batch" { check_limit; }

@test "a task that ran out of time is known as such when Slurm has forgotten it" {
	eventually 120 has_states slow TIMEOUT
	printf '#!/bin/sh\n' | put forgetful/squeue
	run -0 as_user alice env "PATH=$CLUSTER/home/alice/forgetful:$CLUSTER/bin:/usr/bin" muster batch show slow
	assert_has "$output" TIMEOUT
	assert_has "$output" '--time 20m'
}
