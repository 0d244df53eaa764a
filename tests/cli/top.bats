#!/usr/bin/env bats
# The full-screen view, on stand-ins for Slurm.
load ../support/common
load ../support/cluster
load ../support/slurm
load ../support/top

JOBS='[
	{"JobID": 1, "JobArrayID": 1, "UserName": "ann", "State": "RUNNING", "Partition": "gpu", "NumNodes": 1, "NumCPUs": 8,
	 "NodeList": "n1", "tres-alloc": "cpu=8,gres/gpu=3,gres/gpu:a100=3", "Name": "big\u001b[2J\u0007job"},
	{"JobID": 2, "JobArrayID": 2, "UserName": "bo", "State": "RUNNING", "Partition": "gpu", "NumNodes": 1, "NumCPUs": 30,
	 "NodeList": "n2", "tres-alloc": "cpu=30,gres/gpu=1,gres/gpu:a100=1", "Name": "small"},
	{"JobID": 3, "JobArrayID": "3_[1,4]", "UserName": "bo", "State": "PENDING", "Reason": "JobHeldUser", "Partition": "gpu",
	 "NumNodes": 1, "NumCPUs": 1, "Name": "später"}]'
NODES='[
	{"NodeList": "n1", "Partition": "gpu*", "StateComplete": "mixed", "CPUsState": "8/56/0/64", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:3"},
	{"NodeList": "n2", "Partition": "gpu*", "StateComplete": "mixed", "CPUsState": "30/34/0/64", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:1"},
	{"NodeList": "n3", "Partition": "gpu*", "StateComplete": "down", "CPUsState": "0/0/64/64", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:0"}]'

setup() {
	isolate
	slurm_stand_ins "$JOBS" "$NODES"
	stand_in sacctmgr <<<'echo called >>sacctmgr.log'
}

teardown() { screen_stop; }

start_top() {
	screen_start 80 24 muster top --ascii --scheduler slurm
	screen_shows '3 Queue'
}

first_holder() { screen_text | sed -n '5s/ .*//p'; }

@test "keys sort, search, open and explain, and the picture follows the window" {
	start_top
	screen_shows 'GPUs: 4 of 12 held, 4 usable now.  Jobs: 2 running, 2 pending.'
	screen_shows 'n1 ###\.  n2 #\.\.\.  n3 xxxx'
	screen_shows '^1 +ann +bigjob +RUNNING'
	screen_shows 'q quit .*Enter open +w why +/ search +s sort'
	assert_equal "$(first_holder)" ann
	press s s
	screen_shows CPUSv
	assert_equal "$(first_holder)" bo

	press Enter
	screen_shows 'Jobs of bo \(2\)'
	press Enter
	screen_shows 'TASKS +2'
	press w
	screen_shows "scontrol release '3_\[1,4\]'"
	press Escape
	screen_shows 'Jobs of bo'
	press 2 Right Enter
	screen_shows 'Jobs on n2 \(1\)'

	press / s p ä Enter
	screen_shows '3 Queue \(1\)'
	press Escape
	screen_shows '3 Queue \(3\)'
	assert_lacks "$(screen_text)" NODE_LIST
	screen_tmux resize-window -x 3 -y 2
	screen_tmux resize-window -x 150 -y 30
	screen_shows NODE_LIST
	assert_has "$(screen_text | sed -n 30p)" 'q quit'
	press q
	screen_shows '^left with 0, modes restored'
	assert_lacks "$(screen_text)" Holders
}

@test "a failed call leaves the last good data, and comes no sooner than 10 s after the first" {
	local began=$SECONDS
	start_top
	stand_in squeue <<<'echo "slurm_load_jobs error: Socket timed out" >&2; exit 1'
	press j k j k
	screen_shows 'Last good data; .*Socket timed out'
	((SECONDS - began >= 10))
	screen_shows '([1-9][0-9]s|m.*) old'
	screen_shows '^ann +3 '
	assert_equal "$(wc -l <sacctmgr.log)" 3
}

@test "it answers keys while the scheduler hangs, and takes the call with it when it leaves" {
	stand_in squeue <<<'echo $$ >squeue.pid; echo; exec sleep 600'
	screen_start 80 24 muster top --scheduler slurm
	screen_shows 'Asking the scheduler'
	eventually 90 test -s squeue.pid
	press q
	screen_shows '^left with 0, modes restored'
	[[ ! -e /proc/$(<squeue.pid) ]]
}

@test "the terminal is restored after a signal and after a crash" {
	ulimit -c 0
	for ending in TERM:143 INT:0 ABRT:134; do
		start_top
		kill "-${ending%:*}" "$(<"$SCREEN_PID")"
		screen_shows "^left with ${ending#*:}, modes restored"
		assert_equal "$(screen_tmux display -p '#{alternate_on} #{cursor_flag}')" '0 1'
		screen_stop
	done
}

@test "what it cannot do, it says in one line" {
	assert_fails 1 "'top' needs a terminal" top
	assert_fails 2 'cannot be under 10 s' top --interval 2s
	stand_in squeue <<<'echo "no controller" >&2; exit 1'
	screen_start 80 24 muster top --scheduler slurm
	screen_shows '^left with 1, modes restored'
	screen_shows '^muster: .*no controller'
}

@test "keys show a job's log, and cancel one's own job after a question" {
	slurm_stand_ins "$(jq --arg me "$(id -un)" --arg here "$PWD" '.[0] += {UserName: $me, ArrayJobID: 1, WorkDir: $here}' <<<"$JOBS")" "$NODES"
	stand_in sacct <<<:
	stand_in scancel <<<'echo "$*" >>scancel.log'
	seq -f 'epoch %g' 100 >slurm-1.out
	start_top
	press 3 j l
	screen_shows 'epoch 100'
	press Enter c
	screen_shows 'Cancel job 1\?'
	press n j c
	screen_shows 'not yours'
	press k c y
	screen_shows 'Cancelled job 1'
	assert_equal "$(<scancel.log)" 1
}
