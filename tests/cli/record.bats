#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154
# The recorder: that it never harms a program, and what it measures.

load ../support/common
load ../support/recorder

setup_file() { build_nvml "$BATS_FILE_TMPDIR"; }

setup() {
	isolate
	unset SLURM_JOB_ID CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES
	export MUSTER_SYSFS=$PWD/sys
}

teardown() {
	touch gate
	[[ ! ${recorder-} ]] || kill "$recorder" 2>/dev/null || true
}

soon() {
	local deadline=$((SECONDS + 30))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || fail "still failing: $*" || return
		sleep 0.05
	done
}

samples() { cat out/*.rec 2>/dev/null | grep -c '^s ' || true; }
has_samples() { (($(samples) >= $1)); }
more_samples() { soon has_samples $(($(samples) + $1)); }

# start [PROGRAM...]: records it in the background, by default until the file gate exists.
start() {
	(($#)) || set -- bash -c 'until [[ -e gate ]]; do sleep 0.05; done; exit 7'
	muster record --interval 0.05 --out out -- "$@" >stdout 2>stderr 3>&- &
	recorder=$!
}

finish() {
	touch gate
	status=0
	wait "$recorder" || status=$?
	rm gate
}

# gpus_seen [VARIABLE=VALUE...]: each recorded GPU and its use, for a program with those variables.
gpus_seen() {
	rm -rf out
	env "$@" muster record --quiet --interval 0.05 --out out -- bash -c \
		'for _ in {1..600}; do (($(cat out/* 2>/dev/null | grep -c "^s ") < 3)) || break; sleep 0.05; done'
	query '[.tables.gpus[] | "\(.slice // .gpu)=\(.util_pct | if . then round else . end)"] | join(" ")' plot -c out
}

@test "status, streams, arguments and environment pass through, and a summary follows" {
	run --separate-stderr muster record --out out -- bash -c 'cat; printf "[%s]" "$@"; echo oops >&2; exit 42' - '' '--help' 'a b' <<<input
	assert_equal "$status $output" $'42 input\n[][--help][a b]'
	assert_equal "${stderr_lines[0]} ${#stderr_lines[@]}" 'oops 3'
	assert_has "${stderr_lines[1]}" 'CPU time'
	assert_equal "$(stat -c %a out out/*)" $'700\n600'

	# Signal 33 is the C library's own, which make leaves ignored and any thread takes back.
	look='grep -E "^Sig(Blk|Ign)" /proc/self/status | sed -E "s/:.{9}//"; ls /proc/$$/fd; env | grep -v ^_=; umask; ulimit -a'
	assert_equal "$(muster record --quiet -- bash -c "$look")" "$(env bash -c "$look")"
	assert_equal "$(trap '' PIPE HUP CHLD && muster record --quiet -- bash -c "$look")" "$(trap '' PIPE HUP CHLD && env bash -c "$look")"
	assert_equal "$(find "$HOME/.local/state/muster/recordings" -name '*.rec' | wc -l)" 2
}

@test "a program that dies of a signal, or cannot start, looks as it would alone" {
	assert_equal "$(python3 -c 'import subprocess
print(subprocess.run("muster record --quiet -- sh -c".split() + ["kill -USR1 $$"]).returncode)')" -10
	run -127 muster record --out out -- no-such-program
	assert_equal "$output" "muster: cannot run 'no-such-program': No such file or directory"
	run -126 muster record --out out -- /etc/passwd
	[[ ! -e out ]]
	assert_fails 2 'name a program' record
	assert_fails 2 'put -- before the program, so that --out stays' record echo --out results
	assert_fails 2 '--interval takes' record --interval 0 -- true
}

@test "a signal arrives once, whether it is sent to the recorder or to the whole group" {
	setsid muster record --quiet --out out -- python3 -c 'import os, signal
wanted = {signal.SIGTERM, signal.SIGUSR1, signal.SIGRTMIN}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready", flush=True)
while (got := signal.sigwait(wanted)) != signal.SIGRTMIN:
    print(got.name, flush=True)' >got 3>&- &
	recorder=$!
	soon grep ready got
	soon has_samples 1
	kill -USR1 "$recorder"
	soon grep USR1 got
	kill -TERM -- "-$recorder"
	soon grep TERM got
	kill -RTMIN "$recorder"
	wait "$recorder"
	assert_equal "$(<got)" $'ready\nSIGUSR1\nSIGTERM'
}

@test "a signal that the program sends to its parent gets there, and does not come back" {
	run -0 bash -c 'trap "touch gate" USR1
		muster record --quiet --interval 0.05 --out out -- bash -c "until [[ -d out ]]; do sleep 0.05; done
			kill -USR1 \$PPID; until [[ -e gate ]] || ((SECONDS > 30)); do sleep 0.05; done" &
		wait $! || wait $!'
	[[ -e gate ]]
}

# Slurm suspends with SIGTSTP and then SIGSTOP, and resumes one process after another.
@test "a job that is suspended and resumed comes to its end, whichever process wakes first" {
	set -m
	start bash -c 'trap "touch warned" TSTP; echo $$; until [[ -e gate ]]; do :; done; exit 7'
	set +m
	soon test -s stdout
	kill -TSTP "$recorder"
	soon test -e warned
	for pid in "$recorder" "$(<stdout)"; do
		kill -STOP "$pid"
		soon grep '^State:.T' "/proc/$pid/status"
	done
	kill -CONT "$recorder"
	soon grep '^State:.[RS]' "/proc/$(<stdout)/status"
	finish
	assert_equal "$status" 7
}

@test "on a terminal, the program has it, and Ctrl-Z and Ctrl-C work" {
	python3 - <<-'PYTHON'
		import os, pty, signal
		signal.alarm(60)
		pid, terminal = pty.fork()
		if pid == 0:
		    os.execvpe("bash", ["bash", "--norc", "-i"], {**os.environ, "PS1": "prompt:"})

		def type_until(keys: str, wanted: str) -> None:
		    os.write(terminal, keys.encode())
		    seen = b""
		    while wanted.encode() not in seen:
		        seen += os.read(terminal, 1000)

		type_until("muster record -- sed -u s/in/out/\nin1\n", "out1")
		type_until("\x1a", "Stopped")
		type_until("fg\nin2\n", "out2")
		type_until("\x03", "prompt:")
		type_until("echo status=$?\n", "status=130")
		os.write(terminal, b"exit\n")
		os.waitpid(pid, 0)
	PYTHON
}

@test "a pipe closes when the program closes it" {
	muster record --quiet -- bash -c 'exec >&-; until [[ -e gate ]]; do sleep 0.05; done' | { timeout 30 cat && touch gate; }
}

@test "SIGKILL ends the program too, and leaves a recording up to its last sample" {
	start bash -c 'echo $$; until [[ -e gate ]]; do sleep 0.05; done'
	more_samples 3
	kill -KILL "$recorder"
	soon bash -c "! grep -qs '^State:.[RS]' /proc/$(<stdout)/status"
	last=$(grep -h '^s ' out/* | tail -n 1 | cut -d' ' -f2)
	printf 's 99999999999 1 0.' >>out/*.rec
	assert_near "$(query '.tables.jobs[0].seconds' plot -c out)" "$last - $(sed -n 's/^start //p' out/*)" 0.011
}

@test "a crash of the sampler, no room, no folder or a broken configuration costs only samples" {
	start
	more_samples 1
	kill -KILL "$(pgrep -P "$recorder" -x muster-sampler)"
	finish
	assert_equal "$status $(<stderr)" '7 muster: the recording stopped before the program'

	run -7 bash -c 'ulimit -f 0; muster record --out full -- sh -c "exit 7" 2>&1 | cat; exit "${PIPESTATUS[0]}"'
	assert_has "$output" 'the recording could not be written'
	assert_equal "$(ls full)" ''
	run -7 muster record --out /dev/null/out -- sh -c 'exit 7'
	echo 'nonsense: [' >broken.yaml
	MUSTER_CONFIG=broken.yaml run -7 muster record -- sh -c 'exit 7'
	assert_has "$output" 'going on without the configuration'
}

@test "CPU time and memory are those of a known load, with shared pages once and no page cache" {
	head -c 100M /dev/zero >cached
	start bash -c 'cat cached >/dev/null; exec python3 "$0" 120 4 20 1 20 gate' "$ROOT/tests/support/known_load.py"
	soon bash -c '(($(grep -c holding stderr) == 4))'
	more_samples 2
	finish
	# Python itself has a few megabytes, shared pages are counted anew only after some growth, and the kernel
	# counts in hundredths of a second.
	assert_near "$(query '.tables.jobs[0].mem_used_bytes / 1048576' plot -c out)" 206 11
	assert_near "$(query '.tables.jobs[0].cpu_time_s' plot -c out)" "$(<stdout) + 0.04" 0.12
}

@test "children that come and go take no share of the memory with them" {
	start python3 -c 'import os, time
shared = b"x" * (120 << 20)
if os.fork() == 0:
    time.sleep(0.3)
    own = b"y" * (60 << 20)
    print("holding", flush=True)
    while not os.path.exists("gate"):
        time.sleep(0.05)
while not os.path.exists("gate"):
    os.fork() or os._exit(0)
    os.wait()'
	soon grep holding stdout
	more_samples 2
	finish
	assert_near "$(query '.tables.jobs[0].mem_used_bytes / 1048576' plot -c out)" 185 9
}

@test "a peak of memory between two samples is seen" {
	muster record --quiet --interval 300 --out out -- python3 -c 'import time; time.sleep(0.5); b"x" * (150 << 20)'
	assert_near "$(query '.tables.jobs[0].mem_used_bytes / 1048576' plot -c out)" 155 7
}

@test "what srun starts is out of sight without a cgroup, and so unknown" {
	cp "$(command -v sleep)" "$STAND_INS/srun"
	SLURM_JOB_ID=5 start srun 60
	more_samples 3
	kill "$recorder"
	finish
	assert_equal "$(grep -h '^s ' out/* | tail -n 1 | cut -d' ' -f4-)" '- - - -'
}

@test "only the job's own GPUs count, however it is told of them" {
	gpus 'GPU-aa000000-1 10 5 60' 'GPU-bb000000-1 20 5 60' 'GPU-cc000000-1 30 5 60 lost' 'GPU-dd000000-1 40 5 60'
	assert_equal "$(gpus_seen CUDA_VISIBLE_DEVICES=3,1)" '1=20 3=40'
	assert_equal "$(gpus_seen CUDA_VISIBLE_DEVICES=GPU-dd000000)" '3=40'
	assert_equal "$(gpus_seen CUDA_VISIBLE_DEVICES=)" ''
	assert_equal "$(gpus_seen CUDA_VISIBLE_DEVICES=-1)" ''
	assert_equal "$(gpus_seen SLURM_JOB_ID=5)" ''
	assert_equal "$(gpus_seen SLURM_JOB_ID=5 SLURM_JOB_GPUS=1,2 CUDA_VISIBLE_DEVICES=0)" '1=20 2=null'
	assert_equal "$(gpus_seen SLURM_JOB_ID=5 SLURM_JOB_GPUS=0 SLURM_STEP_GPUS=3)" '3=40'
	assert_equal "$(gpus_seen SLURM_JOB_ID=5 SLURM_SHARDS_ON_NODE=2 CUDA_VISIBLE_DEVICES=0)" ''
	printf '%s\n' 'ClusterId = 12' 'ProcId = 3' >job.ad
	echo 'AssignedGPUs = "GPU-bb000000,GPU-aa000000"' >machine.ad
	assert_equal "$(gpus_seen _CONDOR_JOB_AD=job.ad _CONDOR_MACHINE_AD=machine.ad)" '0=10 1=20'
	assert_equal "$(query '.tables.jobs[0].job' plot -c out)" 12.3

	# Behind a cgroup, the driver sees only the job's and counts from 0.
	gpus 'GPU-dd000000-1 40 5 60'
	assert_equal "$(gpus_seen SLURM_JOB_ID=5 SLURM_JOB_GPUS=3 CUDA_VISIBLE_DEVICES=0)" '0=40'
}

@test "on a workstation, a GPU that only others use is unknown" {
	gpus 'GPU-a 90 5 60 pid=1' 'GPU-b 0 5 60' 'GPU-c 70 5 60'
	start
	gpus 'GPU-a 90 5 60 pid=1' 'GPU-b 0 5 60' "GPU-c 70 5 60 pid=$recorder"
	more_samples 3
	finish
	assert_equal "$(query '[.tables.gpus[].util_pct | if . then . / 10 | round else . end]' plot -c out)" '[null,0,7]'
}

@test "a GPU's memory is without the driver's, its bursts count, and a MIG slice has only memory" {
	gpus 'GPU-a 0 3000 250 bursts' 'GPU-b 99 1000 300 mig=3'
	assert_equal "$(gpus_seen CUDA_VISIBLE_DEVICES=GPU-a,MIG-b-1)" '0=50 1/1=null'
	assert_equal "$(query '[.tables.gpus[] | .mem_used_bytes, .mem_bytes | . / 1048576]' plot -c out)" '[3000,81920,2000,9728]'
	assert_near "$(query '.tables.gpus[0].power_w' plot -c out)" 250 25
	assert_equal "$(query '[.tables.gpus[0].temperature_c, .tables.gpus[1].power_w]' plot -c out)" '[30,null]'
}

@test "a driver that hangs or crashes costs only the GPU's samples" {
	for fault in hang crash; do
		rm -rf out
		gpus 'GPU-a 80 5 60'
		start
		soon grep -r '^s .* 80 5 ' out
		gpus "GPU-a 80 5 60 $fault"
		more_samples 4
		finish
		assert_equal "$status" 7
		[[ $(grep -h '^s ' out/* | tail -n 1) == *[0-9]*' - - - -' ]]
		assert_near "$(query '.tables.gpus[0].util_pct' plot -c out)" 80 10
	done
}

@test "AMD's GPUs are read from sysfs" {
	for card in 1 2 10; do
		device=sys/class/drm/card$card/device
		mkdir -p "$device/hwmon/hwmon4" "sys/class/drm/card$card-DP-1"
		echo 0x1002 >"$device/vendor"
		echo "$card" >"$device/gpu_busy_percent"
		echo $((card << 30)) >"$device/mem_info_vram_used"
		echo $((192 << 30)) >"$device/mem_info_vram_total"
		echo 350000000 >"$device/hwmon/hwmon4/power1_input"
	done
	mkdir -p sys/class/drm/card0/device
	echo 0x1a03 >sys/class/drm/card0/device/vendor
	assert_equal "$(gpus_seen ROCR_VISIBLE_DEVICES=2)" '2=10'
	assert_equal "$(query '.tables.gpus[0] | [.mem_used_bytes / 1073741824, (.power_w | round), .temperature_c]' plot -c out)" '[10,350,null]'
}

@test "--node records each job by its cgroup, of either version, with the GPUs that it holds" {
	gpus 'GPU-a 90 5 60' 'GPU-b 0 5 60' 'GPU-c 0 5 60'
	stand_in squeue <<<'[[ $* == *%j ]] && printf "x\n     Nodes=n1 GRES=gpu:3(IDX:0-2)\n" || printf "%s\n" "41|40_0|carol" "40|40_1|nobody"'
	stand_in scontrol <<<'printf "%s\n" "JobId=40 JobName=x" "     Nodes=n1 GRES=gpu:3(IDX:0-2)" "   UserId=nobody(65534)" \
		"     Nodes=n0 CPU_IDs=0 Mem=1 GRES=gpu:1(IDX:0)" "     Nodes=n[1-2] CPU_IDs=0 Mem=2048 GRES=nic:1(IDX:0),gpu:a100:2(IDX:1,2)" "   Command=x"'
	for version in 1 2; do
		rm -rf out sys
		mkdir -p sys/fs/cgroup
		mkdir -m 3777 out
		((version == 1)) || touch sys/fs/cgroup/cgroup.controllers
		muster record --node --node-name n1 --interval 0.05 --out out 3>&- &
		recorder=$!
		if ((version == 1)); then
			cpu=sys/fs/cgroup/cpuacct/slurm/uid_9/job_40/cpuacct.usage job=sys/fs/cgroup/memory/slurm/uid_9/job_40
			counts=(0 5000000000) memory=$'rss 1\ntotal_cache 999999999\ntotal_rss 3145728\ntotal_shmem 1048576'
		else
			job=sys/fs/cgroup/system.slice/slurmstepd.scope/job_40 cpu=$job/cpu.stat
			counts=('usage_usec 0' 'usage_usec 5000000') memory=$'anon 3145728\nfile 999999999\nshmem 1048576\nanon_thp 7'
		fi
		mkdir -p "$job/step_0" "${cpu%/*}" sys/fs/cgroup/{,memory/}user.slice/slurm/job_41
		echo "$memory" >"$job/memory.stat"
		for count in "${counts[@]}"; do
			echo "$count" >count && mv count "$cpu"
			more_samples 3
		done
		rm -r "$job"
		soon grep -r '^end' out
		kill "$recorder"
		wait "$recorder"
		assert_equal "$(query '[.tables.jobs[] | .job, (.cpu_time_s | round), .mem_used_bytes], [.tables.gpus[] | .gpu, .util_pct]' plot -c out)" \
			$'["40_1",5,4194304]\n[1,0,2,0]'
		assert_equal "$(stat -c %a out/*) $(grep -hE '^(user|mem_mib)' out/* | xargs)" '640 user nobody mem_mib 2048'
	done
}
