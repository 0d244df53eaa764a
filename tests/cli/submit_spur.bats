#!/usr/bin/env bats
# shellcheck disable=SC2016
# submit and batch on stand-ins for Spur's commands.
load ../support/common
load ../support/spur

# An sbatch that knows only Spur's options, and runs the tasks at once unless they are held.
setup() {
	isolate
	spur_stand_ins 0.11
	stand_in sbatch <<-'BASH'
		printf '%s\n' "$@" >"$SPUR_OWN/sbatch"
		indexes=0
		for option in "${@:1:$#-1}"; do
			case $option in
			--array=*) indexes=$(tr -dc '0-9,%-' <<<"${option#--array=}" | sed 's/%.*//; s/\([0-9]*\)-\([0-9]*\)/{\1..\2}/g; s/,/ /g') ;;
			--output=*) out=${option#*=} ;;
			--error=*) err=${option#*=} ;;
			--hold) held=1 ;;
			--time=*[!0-9]* | --mem=*[!M]) exit 9 ;;
			--parsable | --job-name=* | --nodes=* | --ntasks=* | --cpus-per-task=* | --mem=* | --time=*) ;;
			--partition=* | --account=* | --qos=* | --gres=* | --exclude=* | --chdir=* | --dependency=*) ;;
			*) echo "Error: unexpected argument '$option' found" >&2 && exit 1 ;;
			esac
		done
		for index in $([[ ${held-} ]] || eval echo "$indexes"); do
			SLURM_ARRAY_TASK_ID=$index bash "${@: -1}" >"${out/\%a/$index}" 2>"${err/\%a/$index}"
		done
		echo 500
	BASH
	stand_in scancel <<<'echo "$*" >"$SPUR_OWN/scancel"'
}

# record ID STATE REASON [ARRAY_LINE]: a job of the latest batch, as scontrol shows it.
record() {
	printf 'JobId=%s JobName=x\n   JobState=%s Reason=%s\n   %s\n   WorkDir=%s\n\n' "$1" "$2" "$3" "${4-NumNodes=1}" "$PWD"/.muster_jobs/*
}

@test "a batch is one array in Spur's spelling, and retry runs what failed" {
	run -1 muster submit --queue_count 4 --J 2 --gpus 8 --gpu_mem 100 --mem 0.5 --time 10:30 --wait \
		--command 'echo "task $MUSTER_TASK"; [ -e mended ] || exit $((MUSTER_TASK % 2))'
	assert_has "$(<"$SPUR_OWN/sbatch")" $'--mem=512M\n--time=11\n--gres=gpu:'
	assert_has "$(<"$SPUR_OWN/sbatch")" '--array=0-3%2'
	assert_equal "$(muster batch logs 2)" 'task 2'
	touch mended
	muster batch retry --wait
	assert_has "$(<"$SPUR_OWN/sbatch")" '--array=1,3%2'
}

@test "tasks have ids of their own, with and without the array's in their records" {
	muster submit --queue_count 3 --raw=--hold --command true
	for line in 'ArrayJobId=500 ArrayTaskId=%s' 'NumNodes=1 NumTasks=%s'; do
		{
			record 503 PENDING 'JobHeldUser Dependency=(null)' "${line/\%s/2}"
			record 501 RUNNING None "${line/\%s/0}"
			record 502 PENDING 'ReqNodeNotAvail, Reserved for maintenance' "${line/\%s/1}"
		} >"$SPUR_OWN/scontrol-job.txt"
		assert_equal "$(query '[.tables.tasks[] | [.id, .state, .reason]]' batch show)" \
			'[["501","RUNNING",null],["502","PENDING","ReqNodeNotAvail, Reserved for maintenance"],["503","HELD","JobHeldUser"]]'
	done
	assert_has "$(muster batch attach --dry-run)" 'srun --jobid=501 --overlap'
	muster batch cancel
	assert_equal "$(<"$SPUR_OWN/scancel")" '501 502 503'
	muster submit --after 500 --raw=--hold --command true
	assert_has "$(<"$SPUR_OWN/sbatch")" --dependency=afterok:501:502:503
}

@test "-i hands over to srun, and leaves no folder" {
	stand_in srun <<<'echo "$*" >"$SPUR_OWN/srun"; while [[ $1 == -* ]]; do shift; done; exec "$@"'
	run -0 env SHELL=/bin/sh fly -i --cores 2 --gpus 1 --time 1h <<<'echo "in $PWD."'
	assert_has "$output" "in $PWD."
	assert_has "$(<"$SPUR_OWN/srun")" '--cpus-per-task=2 --mem=8192M --time=60 --gres=gpu:1 --pty bash'
	[[ ! -e .muster_jobs ]]
}

@test "what Spur cannot do is refused" {
	assert_fails 2 'Spur cannot honour --low-prio' submit --low_prio --command true
	assert_fails 2 'Spur cannot honour --resume' submit --resume 1 --time 1h --command true
	assert_fails 1 'no node in partition' submit --gpus 9 --command true
	assert_fails 1 "unexpected argument '--nice=5'" submit --raw=--nice=5 --command true
	[[ ! -e .muster_jobs ]]
}

@test "a cancel that Spur refuses fails although scancel exits with 0, unless the job had ended" {
	muster submit --raw=--hold --command true
	record 500 COMPLETING None >"$SPUR_OWN/scontrol-job.txt"
	stand_in scancel <<<'echo "scancel: error cancelling job 500: not the leader" >&2'
	assert_fails 1 'error cancelling job 500: not the leader' batch cancel
	stand_in scancel <<<'echo "scancel: error cancelling job 500: job 500 is already Completed" >&2'
	muster batch cancel
}

# The pattern is the one by which Spur leaves the other nodes to the first.
@test "the script names a launcher, so that a task on several nodes runs once" {
	muster submit --raw=--nodes=2 --wait --command 'echo once'
	grep -v '^#' .muster_jobs/*/0.job | grep -qE '(^|[[:space:];&|])(srun|mpirun|mpiexec)\b'
	assert_equal "$(muster batch logs 0)" once
}

@test "logs, attach and cancel take the jobs of other tools, and show a shared file once" {
	for task in 0 1; do
		printf '%s\n' "JobId=60$((task + 1)) JobName=theirs" "   UserId=$(id -un) Account=lab" '   JobState=RUNNING Reason=None' \
			"   ArrayJobId=600 ArrayTaskId=$task" "   WorkDir=$PWD" "   StdOut=$PWD/all.txt StdErr=$PWD/all.txt" ''
	done >"$SPUR_OWN/scontrol-job.txt"
	seq 3 >all.txt
	assert_equal "$(muster logs 600_1 --tail 2 | xargs)" '2 3'
	assert_equal "$(muster logs theirs | xargs)" '==> all.txt <== 1 2 3'
	assert_has "$(muster attach 600_1 --dry-run)" 'srun --jobid=602 --overlap'
	muster cancel theirs
	assert_equal "$(<"$SPUR_OWN/scancel")" '601 602'
}
