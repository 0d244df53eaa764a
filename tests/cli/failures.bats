#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Why tasks failed, their logs, and cancelling, with an sbatch that runs nothing.
load ../support/common

setup() {
	isolate
	export MUSTER_CONFIG=$HOME/config.yaml
	echo 'scheduler: {name: slurm}' >"$MUSTER_CONFIG"
	for program in sinfo scontrol sacct; do stand_in "$program" <<<:; done
	stand_in squeue <<<'[[ $* != *WorkDir* || $* == *STDOUT* || ! -e $HOME/queue ]] || cat "$HOME/queue"'
	stand_in sbatch <<<'echo 301'
	stand_in scancel <<<'echo "$*" >>"$HOME/scancel"'
}

# ended TASK EXIT_CODE: with standard input as its errors.
ended() {
	local folder=(.muster_jobs/*)
	cat >"${folder[0]}/$1.err"
	printf '2026-03-01T08:00:00Z %s\n' 'started on gpu01' "ended with exit code $2" >"${folder[0]}/$1.log"
}

@test "a sweep's failures are grouped by cause, each with its telling line" {
	muster submit --queue-count 12 --command true
	for task in 0 1; do
		ended $task 1 <<-EOF
			[rank0]: Traceback (most recent call last):
			[rank0]:   File "train.py", line 9, in <module>
			[rank0]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2$task.00 GiB.
			$(seq 30)
			torch.distributed.elastic.multiprocessing.errors.ChildFailedError:
			srun: error: gpu01: task 0: Exited with exit code 1
		EOF
	done
	ended 2 1 <<<$'cat: old.pt: No such file or directory\nValueError: loss is NaN at step 120'
	ended 3 1 <<<'ValueError: loss is NaN at step 7'
	ended 4 1 <<<$' 10%\r 20%\nOSError: [Errno 122] Disk quota exceeded'
	ended 5 127 <<<'0.sh: line 4: pyhton: command not found'
	ended 6 1 <<<"ModuleNotFoundError: No module named 'timm'"
	ended 7 1 <<<'slurmstepd: error: *** JOB 301 ON gpu01 CANCELLED AT 2026-03-01T08:00:00 DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS ***'
	ended 8 137 <<<'slurmstepd: error: Detected 1 oom_kill event in StepId=301.batch.'
	ended 9 143 <<<'slurmstepd: error: *** JOB 301 ON gpu01 CANCELLED AT 2026-03-01T08:00:00 DUE TO TIME LIMIT ***'
	ended 10 2 <<<$'warning: cache: No such file or directory\nusage: train.py [-h]'
	ended 11 0 <<<'ValueError: caught and survived'
	assert_equal "$(query '[.tables.failures[] | .cause + ":" + .which] | join(" ")' batch show)" \
		'gpu_memory:0-1 other:2-3 disk:4 file:5 module:6 node:7 memory:8 time:9 other:10'
	run -0 muster batch show
	assert_has "$output" $'Tasks 0-1 ran out of GPU memory:\n  [rank0]:   File "train.py", line 9'
	assert_has "$output" --gpu-mem
}

@test "--tail gives what tail gives" {
	muster submit --command true
	seq 40000 | head -c -1 >long
	for file in long /dev/null; do
		cp "$file" "$(echo .muster_jobs/*)/0.out"
		for count in 0 1 3 20000 50000; do cmp <(muster logs true --tail $count 2>/dev/null) <(tail -n $count "$file"); done
	done
}

@test "a task that ended without a word is not one that has yet to print" {
	muster submit --command true
	ended 0 0 </dev/null
	assert_has "$(muster batch logs 2>&1)" 'which has ended as COMPLETED'
}

@test "without accounting, a job that has left the queue is found by its file" {
	mkdir logs && echo mine >logs/train-77.out && echo other >logs/train-177.out
	assert_equal "$(muster logs 77 2>/dev/null)" mine
	assert_fails 1 "knows no job '78'" logs 78
}

@test "cancel asks at a terminal when nothing is named, and stops single tasks" {
	muster submit --name good --queue-count 2 --command true
	for task in 0 1; do printf 'me\x1f301\x1f%s\x1f30%s\x1fRUNNING\x1fgpu01\x1fNone\x1f%s\x1e\n' $task $task "$PWD"/.muster_jobs/*; done >"$HOME/queue"
	run -1 script -qec 'muster batch cancel' /dev/null <<<''
	assert_has "$output" "tasks 0-1 of 'good'"
	assert_fails 2 'name what to cancel' cancel
	assert_fails 1 "named 'absent'" cancel 301 absent
	[[ ! -e $HOME/scancel ]]
	muster cancel good 1
	script -qec 'muster batch cancel' /dev/null <<<y
	assert_equal "$(xargs <"$HOME/scancel")" '301_1 301'
}
