#!/usr/bin/env bash
# Usage: run.sh [--SETTING=VALUE...] TASK [LAUNCHER...]
# Runs TASK.sh, passes signals on to its program, and records in TASK.log how that went, so that no
# accounting is needed.

log=yes      # empty where the scheduler writes TASK.log
append=''    # add to TASK.out and TASK.err, where the scheduler would empty them
resumes=0    # how often the task may be queued again
warn_after='' # seconds until we send the USR1 that announces the time limit, if nobody else does
grace=0      # seconds from then until the task is queued again, ended or not
requeue=''   # the command that does so; without one, exit code 85 asks for it
preempted=false # a command that tells whether a TERM was for preemption
nodes='' rank='' job=0 address='' # of a task on several nodes; RANK names a variable
relay=''     # "send" or "take": signals go to the nodes as lines of standard input
while [[ $1 == --*=* ]]; do
	declare -- "${1#--}"
	shift
done
task=$1
cd -- "$(dirname -- "$0")" || exit
script=$PWD/$task.sh
[[ ! $append ]] || exec >>"$task.out" 2>>"$task.err"

record() { [[ ! $log ]] || TZ=UTC0 printf '%(%Y-%m-%dT%H:%M:%SZ)T %s\n' -1 "$*" >>"$task.log"; }

# The variables of torch.distributed, and with PET_ those of torchrun.
join_nodes() {
	local meeting=$task.address.$job
	rank=${!rank}
	if [[ ! $address ]]; then
		((rank)) || { uname -n >"$meeting.new" && mv "$meeting.new" "$meeting"; }
		until [[ -e $meeting ]] || ((SECONDS > 600)); do sleep 1; done
		address=$(<"$meeting") || exit
	fi
	export MASTER_ADDR=$address MASTER_PORT=$((20000 + job % 10000)) NNODES=$nodes NODE_RANK=$rank
	export WORLD_SIZE=$nodes RANK=$rank LOCAL_RANK=0
	export PET_MASTER_ADDR=$address PET_MASTER_PORT=$MASTER_PORT PET_NNODES=$nodes PET_NODE_RANK=$rank
}

children() { grep -lsx "PPid:.$1" /proc/[0-9]*/status | cut -d/ -f3; }
# A launcher, or the task's own shell.
is_ours() { [[ $(tr '\0' ' ' 2>/dev/null <"/proc/$1/cmdline") == *" $script " ]]; }
is_shell() { is_ours "$1" && grep -qsx bash "/proc/$1/comm"; }

# handles SIGNAL PID
handles() {
	local mask
	if is_ours "$2"; then
		is_shell "$2" && tail -n +4 "$script" | grep -qE "\btrap .*$1\b"
	else
		mask=$(grep -s ^SigCgt: "/proc/$2/status") && ((0x${mask: -8} >> ($(kill -l "$1") - 1) & 1))
	fi
}

# offer SIGNAL PID: to the topmost processes that handle it, as it would kill their helpers.
offer() {
	local child unhandled=1
	handles "$@" && kill -s "$@" && return
	for child in $(children "$2"); do
		offer "$1" "$child" && unhandled=0
	done
	# The shell acts on it once its program has ended.
	[[ $unhandled$1 == 0TERM ]] && is_shell "$2" && kill -s "$@"
	return "$unhandled"
}

signal_all() {
	local child below
	below=$(children "$2")
	kill -s "$@"
	for child in $below; do signal_all "$1" "$child"; done
}

pass_on() {
	if [[ $relay == send ]]; then
		echo "$1" >&"$input"
	else
		offer "$1" "$program" || signal_all "$1" "$program"
	fi 2>/dev/null
}

# These helpers read from a pipe of ours, and so end when we do.
# shellcheck disable=SC2034
alarm_in() { exec {pipe}> >(read -rt "$1" || { (($? > 128)) && kill -ALRM $$; }); }
# A signal that kills the witness went to every process, and must not be sent twice.
start_witness() {
	# shellcheck disable=SC2034
	exec {pipe}> >(exec cat >/dev/null 2>&1)
	witness=$!
}

on_signal() {
	local to_all=''
	if [[ $1 == ALRM ]]; then
		[[ ! $warned ]] || { overdue=yes && return; }
		set -- USR1
	else
		sleep 0.3
		kill -0 "$witness" 2>/dev/null || { to_all=yes && start_witness; }
	fi
	[[ $to_all ]] || pass_on "$1"
	if [[ $1 == USR1 && ! $warned ]] && ((resumes)); then
		warned=yes
		alarm_in "$grace"
	elif [[ $1 == TERM ]] && ((resumes && starts <= resumes)) && eval "$preempted"; then
		stop=preempted
		record 'queued again'
	elif [[ $1 == TERM ]]; then
		stop=${to_all:+by-scheduler}
		stop=${stop:-asked}
		[[ ! $to_all ]] || record stopped
	fi
}

give_up() {
	echo "muster: $1, and has no resume left" >&2
	record 'ended with exit code 124'
	exit 124
}

queue_again() {
	((starts <= resumes)) || give_up 'the task ran out of time'
	[[ $requeue ]] || exit 85
	trap '' TERM
	record 'queued again'
	if [[ $stop == preempted ]]; then
		eval "$requeue" 2>/dev/null # the scheduler may have done so itself
	else
		eval "$requeue" || give_up 'the task ran out of time'
	fi
	exit 85
}

signals=() warned='' overdue='' stop='' starts=0
for signal in TERM INT HUP USR1 USR2 ALRM; do
	# shellcheck disable=SC2064
	trap "signals+=($signal)" "$signal"
done
record "started on $HOSTNAME"
if ((resumes)); then
	echo "$HOSTNAME" >>"$task.starts"
	starts=$(wc -l <"$task.starts")
	((starts <= resumes + 1)) || give_up 'the task was preempted'
	((starts == 1)) || echo "muster: resuming on $HOSTNAME, $((starts - 1)) of $resumes" >&2
	export MUSTER_RESUMED=$((starts - 1))
fi
[[ ! $nodes ]] || join_nodes
case $relay in
send) fifo=$(mktemp -u) && mkfifo -m 600 "$fifo" && exec {input}<>"$fifo" && rm "$fifo" || exit ;;
take)
	while read -r signal && kill -s "$signal" $$; do :; done <&0 >/dev/null 2>&1 &
	reader=$!
	set -- "$task"
	exec {input}</dev/null
	;;
*) input=0 ;;
esac

recorder=()
[[ ! -e record.sh ]] || recorder=(bash "$PWD/record.sh")

# Bash would have a job in the background ignore these two.
(trap - INT QUIT && exec "${@:2}" "${recorder[@]}" bash "$script") <&"$input" &
program=$!
start_witness
[[ ! $warn_after ]] || alarm_in "$warn_after"
while :; do
	while ((${#signals[@]})); do
		signal=${signals[0]} signals=("${signals[@]:1}")
		on_signal "$signal"
	done 2>/dev/null
	[[ ! $overdue ]] || break
	wait "$program"
	status=$?
	((${#signals[@]})) || break
done
[[ ! ${reader-} ]] || kill "$reader" 2>/dev/null

[[ $stop != preempted && ($stop || ! $warned) ]] || queue_again
[[ $stop != asked ]] || ((status == 0)) || record stopped
record "ended with exit code $status"
exit "$status"
