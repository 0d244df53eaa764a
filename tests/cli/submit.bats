#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What submit and batch do on any scheduler, with stand-ins for a Slurm that misbehaves on request.
load ../support/common

setup() {
	isolate
	unset "${!SBATCH_@}"
	export MUSTER_CONFIG=$HOME/config.yaml
	echo 'scheduler: {name: slurm}' >"$MUSTER_CONFIG"
	stand_in squeue <<<'[[ $* != *WorkDir* || ! -e $HOME/queue ]] || cat "$HOME/queue"'
	stand_in sinfo <<<:
	stand_in scontrol <<<'[[ $* != *config ]] || printf "Configuration data\nMaxArraySize = 1001\nSchedulerParameters = max_array_tasks=400\n"'
	sbatch_does 'echo 301'
}

sbatch_does() { stand_in sbatch <<<'echo "$*" >>"$HOME/sbatch"; '"$1"; }
commands() { query '[.tables.tasks[].command]' submit --dry-run "$@"; }
job_file() { muster submit --dry-run "$@"; }

@test "a commands file runs the same however it was saved" {
	printf 'echo "a, b"\n\n  # comment\n\t\necho é #x\n' >plain
	printf '\xef\xbb\xbfecho "a, b"\r\n\r\n# comment\r\necho é #x' >windows
	iconv -f UTF-8 -t UTF-16 plain >wide
	for file in plain windows wide; do
		assert_equal "$(commands --commands_fn "$file")" '["echo \"a, b\"","echo é #x"]'
	done
	assert_equal "$(commands --commands_fn - <plain | jq length)" 2
	assert_equal "$(find . "$HOME" -mindepth 1 -printf '%P\n' | sort | xargs)" 'config.yaml plain wide windows'
}

@test "the usual mistakes are caught, with their line, and nothing is queued" {
	printf 'echo hi\n' >bare.sh
	printf '#!/bin/sh\r\necho hi\r\n' >windows.sh
	printf '#!/bin/sh\n' >locked.sh
	printf '#!/no/such/python\n' >orphan.py
	chmod +x bare.sh windows.sh orphan.py
	printf 'true\n# x\nA=1 ./locked.sh arg\n' >lines
	assert_fails 1 "lines line 3: './locked.sh' is not executable" submit --commands_fn lines
	assert_fails 1 "does not start with a '#!'" submit -- ./bare.sh
	assert_fails 1 'Windows line ends' submit --command '"./windows.sh" 1'
	assert_fails 1 'Windows line ends' submit --command 'bash windows.sh'
	assert_fails 1 "'/no/such/python', which does not exist" submit -- ./orphan.py
	assert_fails 1 "no program 'pyhton' on PATH" submit --command 'pyhton x.py'
	assert_fails 1 "did you mean './bare.sh'" submit --command bare.sh
	assert_fails 1 'does not exist' submit --venv nowhere --command true
	mkdir -p conda/envs/torch/conda-meta
	assert_fails 1 '--conda-name can be torch' submit --conda conda --conda_name troch --command true
	printf 'echo a \\\n  b\n' >lines
	assert_fails 1 'line 1 ends in' submit --commands_fn lines
	echo '# nothing' >lines
	assert_fails 1 'has no commands' submit --commands_fn lines
	[[ ! -e $HOME/sbatch && ! -e .muster_jobs ]]
	muster submit --no-check -- ./bare.sh
}

@test "wrong usage is refused before anything is queued" {
	assert_fails 2 'give one of' submit
	assert_fails 2 'only one of' submit --jupyter --command true
	assert_fails 2 'cannot go with --commands-fn' submit --commands_fn x --queue_count 2
	assert_fails 2 'more than 0' submit --cores 0 --command true
	assert_fails 2 'NAME=VALUE' submit --env '1;x=2' --command true
	assert_fails 2 'cannot go with --conda' submit --venv a --conda b --command true
	assert_fails 2 'one line' submit --name $'x\n#SBATCH --exclusive' --command true
	assert_fails 2 'one line' submit --raw $'--hold\necho' --command true
	assert_fails 2 'line break' submit --condor_dir $'a\nb' --command true
	assert_fails 2 'cannot be passed on' submit --raw=--array=0-3 --command true
	assert_fails 2 nonsense submit --columns nonsense --command true
	assert_fails 1 'cannot write' submit -o nowhere/answer.json --command true
	[[ ! -e $HOME/sbatch ]]
}

@test "the configuration gives defaults, and options win" {
	echo 'submit: {mem: 2G, time: 90, account: lab, gpu_type: a100, raw: [--exclusive], rank: Memory}' >>"$MUSTER_CONFIG"
	assert_has "$(job_file --command true | xargs)" '--mem=2048M #SBATCH --time=90 #SBATCH --account=lab #SBATCH --exclusive'
	assert_has "$(job_file --mem 500M --account own --gpus 2 --command true | xargs)" \
		'--mem=500M #SBATCH --time=90 #SBATCH --account=own #SBATCH --gres=gpu:a100:2'
}

# random_word NAME: sets NAME to up to 11 awkward pieces. A subshell would lose RANDOM's seed.
random_word() {
	local pieces=(\' \" '$' '$(' ')' '`' \\ ',' ' ' $'\n' $'\r' $'\t' $'\xff' $'\xc3' $'\x01' $'\x7f' é '#' '%' '*' '~' '!' ';' '{' '}' '=' - a) n
	printf -v "$1" ''
	for ((n = RANDOM % 12; n > 0; n--)); do printf -v "$1" %s "${!1}${pieces[RANDOM % ${#pieces[@]}]}"; done
}

@test "random arguments, variables and shell lines arrive byte for byte" {
	local words word line
	sbatch_does 'bash "${@: -1}" >"$HOME/got"; echo 301'
	RANDOM=7
	for _ in {1..4}; do
		words=()
		for _ in {1..40}; do random_word word && words+=("$word"); done
		printf '%s\0' "${words[@]}" >wanted
		muster submit --no-check -- printf '%s\0' "${words[@]}"
		cmp wanted "$HOME/got"
		line="printf '%s\\0' \"\$FIRST\""
		for word in "${words[@]:1}"; do line+=" '${word//\'/\'\\\'\'}'"; done
		muster submit --no-check --env "FIRST=${words[0]}" --command "$line"
		cmp wanted "$HOME/got"
	done
}

@test "every reply of sbatch gives the job's id, and its notice is shown" {
	sbatch_does 'echo "sbatch: charging project 77" >&2; echo "Submitted batch job 301 on cluster east2"'
	run --separate-stderr fly.py --command true --csv
	[[ ${lines[0]} == batch,directory,job_id,tasks,* && ${lines[1]} == *,301,1,* ]]
	assert_has "$stderr" 'charging project 77'
	stand_in squeue <<<'echo "$*" >"$HOME/squeue"'
	muster batch show 301
	assert_has "$(<"$HOME/squeue")" --clusters=east2
}

@test "a large batch is split as the site's limits demand, and --J chains the parts" {
	sbatch_does 'wc -l <"$HOME/sbatch"'
	assert_equal "$(query '.tables.batch[0] | [.job_id, .tasks]' submit --queue_count 1300 --J 5 --command true)" '["1,2,3,4",1300]'
	assert_equal "$(grep -oE -e '--(array|dependency)=[^ ]*' "$HOME/sbatch" | xargs)" \
		'--array=0-399%5 --array=400-799%5 --dependency=afterany:1 --array=800-1000%5 --dependency=afterany:2 --array=0-298%5 --dependency=afterany:3'
}

@test "a submission without an answer is looked for in the queue, and never repeated blindly" {
	sbatch_does 'echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1'
	assert_fails 1 'may or may not be queued: task 0' submit --command true
	assert_equal "$(query '.tables.tasks[0].state' batch show)" UNKNOWN
	assert_fails 1 --force batch retry
	printf 'me\x1f77\x1fN/A\x1f77\x1fPENDING\x1f\x1fPriority\x1f%s\x1e\n' "$PWD"/.muster_jobs/* >"$HOME/queue"
	assert_equal "$(query '.tables.tasks[0] | [.state, .id]' batch show)" '["PENDING","77"]'
	assert_has "$(muster batch retry)" 'Nothing to retry'
	assert_equal "$(wc -l <"$HOME/sbatch")" 1
}

@test "a refused retry loses nothing, and an accepted one may take more memory" {
	sbatch_does 'bash "${@: -1}"; echo 301'
	muster submit --mem 3 --command 'echo "slurmstepd: error: Detected 1 oom_kill event in StepId=301.batch." >"$MUSTER_BATCH_DIR/0.err"; exit 137'
	assert_has "$(muster batch show 2>&1)" '--mem 6G'
	sbatch_does 'echo "sbatch: error: not today" >&2; exit 1'
	assert_fails 1 'not today' batch retry --mem 100
	assert_equal "$(query '.tables.tasks[0] | [.state, .exit_code, .attempt]' batch show)" '["OUT_OF_MEMORY",137,1]'
	sbatch_does 'echo 302'
	assert_has "$(script -qec 'muster batch retry' /dev/null <<<y)" 'retry with --mem 6G? [Y/n]'
	assert_has "$(tail -n 1 "$HOME/sbatch")" --mem=6144M
	grep -q oom_kill .muster_jobs/*/0.err.1
}

@test "a queue that cannot be read is an error, not a batch of failed tasks" {
	muster submit --command true
	stand_in squeue <<<'echo "slurm_load_jobs error: Unable to contact slurm controller" >&2; exit 1'
	assert_fails 1 'Unable to contact' batch show
	assert_fails 1 'Unable to contact' batch retry
	run -1 muster batch list
	assert_has "$output" '1 unknown'
}

@test "a batch from another machine, whose queue may be another, is not taken for lost" {
	muster submit --command true
	assert_equal "$(query '.tables.tasks[0].state' batch show)" CANCELLED
	sed -i 's/"host":"[^"]*"/"host":"login9"/' .muster_jobs/*/parts.jsonl
	assert_fails 1 'submitted on login9' batch retry
	muster batch retry --force
}

@test "--ear makes the command a job step that EAR records" {
	sbatch_does 'bash "${@: -1}"; echo 301'
	stand_in srun <<<'echo "$EARL_REPORT_LOOPS $*" >>"$HOME/srun"; while [[ $1 == -* ]]; do shift; done; exec "$@"'
	muster submit --ear --command 'touch ran'
	assert_has "$(<"$HOME/sbatch")" --ear=on
	[[ -e ran && $(<"$HOME/srun") == "1 --ntasks=1 --overlap --ear=on --ear-user-db=$PWD/.muster_jobs/"*/0.ear* ]]
	muster submit --ear --command 'srun true'
	assert_equal "$(tail -n +2 "$HOME/srun")" '1 true'
}

@test "the latest batch is found from anywhere, and others by name, id or folder" {
	local first
	first=$(query '.tables.batch[0].directory' submit --name first --command true)
	muster submit --condor_dir "$HOME/other place" --name second --command true
	cd /
	assert_equal "$(query '[.tables.batches[].name]' batch list)" '["second","first"]'
	for wanted in first "$first" "${first##*/}"; do
		assert_equal "$(query '.tables.batch[0].name' batch show "$wanted")" first
	done
	assert_fails 1 "did you mean 'first'" batch show frist
	echo '{' >"$(echo "$HOME/other place"/*/batch.json)"
	assert_fails 1 'not JSON' batch cancel
}

@test "a batch of format 1 opens, and one of a later format says so" {
	cp -r "$FIXTURES"/batch/v1/* old
	assert_equal "$(query '[.tables.tasks[] | [.state, .exit_code, .attempt, .id, .command]]' batch show old)" \
		'[["COMPLETED",0,1,"1_0","echo one $MUSTER_TASK $PWD"],["FAILED",3,2,"4_1","echo two >&2; exit 3"],["FAILED",137,2,"4_2","kill -9 $$"]]'
	printf '{"part":2,"tas' >>old/parts.jsonl
	muster batch retry old --no-check --gpu-mem 0
	assert_has "$(<"$HOME/sbatch")" '--mem=2048M --time=5 --gres=gpu:1 --array=1-2%2'
	assert_equal "$(query '[.tables.tasks[].attempt]' batch show old)" '[1,3,3]'
	sed -i 's/"format": [0-9]*/"format": 99/' old/batch.json
	assert_fails 1 'newer muster' batch show old
}

@test "a batch of format 2 opens, and its retry keeps the nodes, the resumes and the cluster" {
	cp -r "$FIXTURES"/batch/v2/* old
	assert_equal "$(query '[.tables.tasks[] | [.state, .id, .lr]]' batch show old)" '[["COMPLETED","7_0","0.1"],["FAILED","7_1","a b"]]'
	assert_equal "$(query '.tables.batch[0].commit' batch show old)" 38810a3de77579495e5407e82e805f91dbccac01
	muster batch retry old --no-check
	assert_has "$(<"$HOME/sbatch")" '--nodes=2 --ntasks-per-node=1 --cpus-per-task=1 --mem=8192M --time=60 --clusters=second'
	assert_has "$(<old/1.job)" --resumes=3
}

# job ID USER NAME STATE MINUTES MAX_RSS: a row of sacct with 64G, and its step.
job() {
	local times=2026-03-01T08:00:00 row='%s|%s|%s|%s|%s|%s|%s|%s|%s|%s\n'
	# shellcheck disable=SC2059
	printf "$row" "$1" "$2" "$3" "$4" $times $times "$(date -ud "$times UTC + $5 minutes" +%FT%T)" $(($5 * 60)) cpu=2,mem=64G,node=1 '' \
		"$1.batch" '' batch "$4" $times $times "$(date -ud "$times UTC + $5 minutes" +%FT%T)" $(($5 * 60)) cpu=2,mem=64G,node=1 "$6"
}

@test "--like sizes a job from the user's own runs, and says how many would not have fitted" {
	local me sizing='[.tables.sizing[] | [.option, .chosen, .jobs, .would_not_fit]]'
	me=$(id -un)
	{
		echo 'JobID|User|JobName|State|Submit|Start|End|ElapsedRaw|AllocTRES|MaxRSS'
		for id in {1..19}; do job "$id" "$me" train COMPLETED 40 8G; done
		job 20 "$me" train TIMEOUT 240 30G
		job 21 "$me" train FAILED 1 1G
		job 22 colleague train COMPLETED 600 60G
		job 23 "$me" rare COMPLETED 10 4G
	} >history.txt
	like() { query "$sizing" submit --dry-run --db history.txt --command true --like "$@"; }
	assert_equal "$(like train)" '[["--mem","10G",20,1],["--time","1h",20,1]]'
	assert_equal "$(like 7 --mem 6)" '[["--mem","6G",20,20],["--time","1h",20,1]]'
	assert_has "$(job_file --db history.txt --like train --command true | xargs)" '--cpus-per-task=2 #SBATCH --mem=10240M #SBATCH --time=60'
	assert_equal "$(like rare)" '[["--mem","8G",1,0],["--time",null,1,null]]'
	assert_has "$(job_file --db history.txt --like rare --command true 2>&1)" 'too little history'
	assert_equal "$(like 23)" '[["--mem","5G",1,0],["--time","15m",1,0]]'
	assert_fails 1 'no job of yours' submit --db history.txt --like 22 --command true
}

@test "--demo is a dry run, whatever scheduler is here" {
	assert_has "$(muster submit --demo --gpus 1 --gpu_mem 40 --wait -- python train.py)" 'Would submit'
	echo 'submit: {gpu_type: A100}' >>"$MUSTER_CONFIG"
	assert_has "$(muster submit --demo --like train --gpu_mem 0 --command true)" --gres=gpu:a100:
	assert_equal "$(query '.tables.batch[0] | [.completed, .failed, .running, .pending]' batch show --demo)" '[2,2,1,1]'
	assert_has "$(muster batch retry --demo --grow)" --mem=32768M
	assert_has "$(muster batch cancel --demo)" 'Would cancel tasks 4-5'
	assert_equal "$(find . "$HOME" -mindepth 1)" "$MUSTER_CONFIG"
}
