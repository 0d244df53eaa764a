#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# Job scripts, sweeps, copies of the code and signals, with an sbatch that runs the tasks at once.
load ../support/common

setup() {
	isolate
	unset "${!SBATCH_@}" "${!SLURM_@}"
	export MUSTER_CONFIG=$HOME/config.yaml
	echo 'scheduler: {name: slurm}' >"$MUSTER_CONFIG"
	for program in squeue sinfo scontrol; do stand_in "$program" <<<:; done
	stand_in sbatch <<<'echo "$*" >>"$HOME/sbatch"; env >"$HOME/env"; echo 301'
}

script() { { echo '#!/bin/bash' && cat; } >"$1" && chmod +x "$1"; }
options() { muster submit --dry-run "$@" 2>/dev/null | sed -nE 's/^ *#SBATCH //p' | grep -vE '^--(export|chdir|output|error)' | xargs; }
said() { muster submit --dry-run "$@" 2>&1 | xargs -d '\n' | tr -s ' '; }
run_tasks() { for task in "$@"; do bash .muster_jobs/*/run.sh "$task"; done; }

@test "a script's #SBATCH lines count however they are spelled, and options win" {
	script job.sbatch <<-'EOF'
		#SBATCH -J "my run" -c4   # a comment

		# more follow
		#SBATCH --mem 32G --gres=gpu:v100:1
		#SBATCH -t 1-0 --mail-type END
		##SBATCH --exclusive
		echo
		#SBATCH --hold
	EOF
	assert_equal "$(options -- ./job.sbatch)" \
		'--job-name=my run --nodes=1 --ntasks=1 --cpus-per-task=4 --mem=32768M --time=1440 --gres=gpu:v100:1 --mail-type=END'
	assert_equal "$(options --name x --mem 2 --gpus 0 --time 5 --command 'bash job.sbatch a')" \
		'--job-name=x --nodes=1 --ntasks=1 --cpus-per-task=4 --mem=2048M --time=5 --mail-type=END'
	script wide.sbatch <<<'#SBATCH -N2 --ntasks-per-node=4 --mem-per-cpu=2G -G 8 -o x.log'
	assert_equal "$(options -- ./wide.sbatch)" \
		'--job-name=wide.sbatch --cpus-per-task=1 --nodes=2 --ntasks-per-node=4 --mem-per-cpu=2G --gpus=8'
	assert_has "$(said -- ./wide.sbatch)" "not where './wide.sbatch' says"
	assert_has "$(options --mem 1 --gpus 1 -- ./wide.sbatch)" '--mem=1024M --gres=gpu:1 --nodes=2 --ntasks-per-node=4'
	assert_lacks "$(options --mem 1 --gpus 1 -- ./wide.sbatch)" per-cpu=
	assert_fails 1 'different #SBATCH lines' submit --commands-fn - <<<$'./job.sbatch\n./wide.sbatch'
}

@test "a script's array becomes the batch's tasks" {
	script array.sh <<<$'#SBATCH --array=1-7:3,20%2\necho "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"'
	muster submit -- ./array.sh
	assert_has "$(<"$HOME/sbatch")" --array=0-3%2
	assert_equal "$(run_tasks 0 1 2 3 | xargs)" '1/4 4/4 7/4 20/4'
}

@test "the confirmation says what raw options really ask for" {
	assert_has "$(said --raw=--mem-per-cpu=1G --command true)" 'with 1 core, no GPU, 1G of memory per core.'
	assert_has "$(said --raw=--nodes=2 --raw '-c 3' --raw=--gres=gpu:2 --command true)" 'with 3 cores, 8G, 2 GPUs, 2 nodes.'
	assert_has "$(said --nodes 2 --gpus 4 --command true)" '4 GPUs on each of 2 nodes.'
}

@test "our usual memory gives way to a refusal, and an amount that was asked for does not" {
	stand_in sbatch <<<'[[ $* != *--mem=* ]] || { echo "sbatch: error: Memory specification can not be satisfied" >&2; exit 1; }; echo 301'
	assert_has "$(muster submit --command true)" 'as job 301, with 1 core, no GPU.'
	assert_fails 1 'Memory specification' submit --mem 8 --command true
}

@test "a task inherits nothing of the job that submits it" {
	SLURM_JOB_ID=9 SLURM_CPU_BIND=mask SLURMD_NODENAME=n SLURM_CONF=/x CUDA_VISIBLE_DEVICES=3 KEPT=1 muster submit --command true
	assert_equal "$(grep -E '^(SLURM|CUDA_VIS|KEPT)' "$HOME/env" | sort | xargs)" 'KEPT=1 SLURM_CONF=/x'
}

@test "--grid makes a task for each combination, and batch show a column for each parameter" {
	muster submit --grid lr=0.1,1e-2 --grid task=08..10 -- echo '--lr={lr}' '{task}' '{other}'
	assert_equal "$(run_tasks 0 5)" $'--lr=0.1 08 {other}\n--lr=1e-2 10 {other}'
	assert_equal "$(query '[.tables.tasks[] | .lr + "/" + .grid_task] | join(" ")' batch show)" \
		'0.1/08 0.1/09 0.1/10 1e-2/08 1e-2/09 1e-2/10'
	assert_fails 2 'has no {seed}' submit --grid seed=1,2 -- echo '${seed}'
	assert_fails 2 'empty value' submit --grid a=1,,2 -- echo '{a}'
	assert_fails 2 'more than 1000000' submit --grid a=1..1001 --grid b=1..1000 -- echo '{a}{b}'
}

@test "a value of --grid stays text, whatever it holds and however it is quoted" {
	local value=$'a  b;\'"$(touch ran)`touch ran`*{v}\n,'
	muster submit --grid "v=${value/,/\\,}" --command "printf '<%s>' {v} \"x{v}\" 'x{v}'"
	assert_equal "$(run_tasks 0)" "<$value><x$value><x$value>"
	rm -r .muster_jobs
	muster submit --grid "v=${value/,/\\,}" -- printf '<%s>' 'x{v}'
	assert_equal "$(run_tasks 0)" "<x$value>"
	[[ ! -e ran ]]
}

@test "--snapshot runs the code as it was, with its data, and every batch records its commit" {
	git init -q . && mkdir src data
	echo 'cat ../version ../data/set' | script src/train.sh
	echo old >version && echo data >.gitignore && echo samples >data/set
	git add . && git -c user.name=a -c user.email=a@example.org commit -qm first
	muster submit --command true --condor-dir "$HOME/plain"
	assert_equal "$(query '.tables.batch[0].commit' batch show)" "$(git rev-parse HEAD)"
	echo changed >version
	cd src
	muster submit --snapshot -- ./train.sh
	echo later >../version && echo 'exit 9' >train.sh
	assert_equal "$(run_tasks 0)" $'changed\nsamples'
	assert_equal "$(query '.tables.batch[0].commit' batch show)" "$(git rev-parse HEAD)-dirty"
	script new.sh </dev/null
	assert_fails 1 "'git add' it first" submit --snapshot -- ./new.sh
	truncate -s 1G ../version
	assert_fails 1 "the largest is 'version', with 1G" submit --snapshot -- true
	cd "$HOME"
	assert_fails 1 'not a git repository' submit --snapshot -- true
}

# signalled SIGNAL WHOM OPTION...: runs a task, and once it is ready signals run.sh, or with "-" all its processes.
signalled() {
	rm -rf .muster_jobs ready
	muster submit "${@:3}" >/dev/null
	env --default-signal setsid bash .muster_jobs/*/run.sh 0 >printed 2>/dev/null 3>&- &
	until [[ -e ready ]]; do sleep 0.1; done
	kill -s "$1" -- "$2$!"
	wait $! || echo "status $?" >>printed
	xargs <printed
}

@test "a signal reaches the program once, spares its helpers, and is waited out" {
	cat >train.py <<-'EOF'
		import signal, subprocess, time
		got = []
		for number in signal.SIGUSR1, signal.SIGTERM, signal.SIGINT:
		    signal.signal(number, lambda number, _: got.append(signal.Signals(number).name))
		helper = subprocess.Popen(["sleep", "60"])
		open("ready", "w").close()
		while not got:
		    time.sleep(0.05)
		time.sleep(0.7)
		print(*got, "helper", "lives" if helper.poll() is None else "died")
		helper.kill()
	EOF
	assert_equal "$(signalled USR1 '' --command 'cd . && python3 train.py | cat; echo next')" 'SIGUSR1 helper lives next'
	assert_equal "$(signalled TERM '' --command 'python3 train.py; echo next')" 'SIGTERM helper lives'
	assert_equal "$(query '.tables.tasks[0].state' batch show)" COMPLETED
	assert_equal "$(signalled TERM - -- python3 train.py)" 'SIGTERM helper died'
	assert_equal "$(query '.tables.tasks[0].state' batch show)" CANCELLED
	assert_equal "$(signalled USR1 '' --command 'trap "echo saved; kill \$!" USR1; sleep 60 & touch ready; wait; exit 7')" 'saved status 7'
	assert_equal "$(signalled USR1 '' --command 'touch ready; sleep 60')" 'status 138'
}

@test "--wait gives the job's id before it waits" {
	stand_in squeue <<<'[[ $* != *WorkDir* ]] || cp "$HOME/answer" "$HOME/by-then"'
	muster submit --wait --format tsv --columns job_id --command true >"$HOME/answer" || true
	assert_equal "$(xargs <"$HOME/by-then"):$(xargs <"$HOME/answer")" 'job_id 301:job_id 301'
}
