# shellcheck shell=bash disable=SC2154,SC2016,SC1003
# What the tests of submit on real schedulers share. Load common.bash and cluster.bash first.
# setup_file() queues many batches at once, and each test waits for its own.

AWKWARD_FOLDER='my work, it'\''s 100% "$(x)" #1'

# in_folder FOLDER COMMAND...: as alice, below her home.
in_folder() { as_user alice sh -c 'cd "$0" && exec "$@"' "$@"; }
# queue NAME OPTION...
queue() { as_user alice muster submit --name "$1" --mem 100M "${@:2}" >/dev/null; }
# put FILE: writes standard input to a file of alice's.
put() { install -D -m 755 -o 61001 /dev/stdin "$CLUSTER/home/alice/$1"; }

folder_of() { query '.tables.batch[0].directory' batch show "$1"; }
states_of() { query '[.tables.tasks[].state] | join(" ")' batch show "$1"; }
has_states() { [[ $(states_of "$1") == "$2" ]]; }
has_ended() { [[ $(query '.tables.batch[0] | .completed + .failed + .cancelled == .tasks' batch show "$1") == true ]]; }
await() { eventually 180 has_ended "$1" || fail "$(muster batch show "$1")"; }

# printed BATCH TASK [ENDING]: once the batch has ended.
printed() { await "$1" && cat "$(folder_of "$1")/$2.${3:-out}"; }

# most_at_once FILE: from its lines "+" and "-".
most_at_once() { awk '{ now += $1 == "+" ? 1 : -1; if (now > most) most = now } END { print most }' "$1"; }

queue_common_batches() {
	local home=$CLUSTER/home/alice conda=$MUSTER_DEPS/test-conda
	as_user alice mkdir "$AWKWARD_FOLDER" gates
	put awkward.txt <<-'LINES'
		echo "it's" 'a "test"' \$HOME $HOME '$(date)' "$(echo sub, stituted)" '$$(x)' '$(DOLLAR)'
		printf '%s|' a,b 'two  words' '' | tr a-z A-Z; yes | head -n 0; echo "${PIPESTATUS[0]}" # a comment

		# no task
		pwd; echo "$MUSTER_TASK of $MUSTER_TASKS, $GREETING, $INHERITED" >&2
	LINES
	in_folder "$AWKWARD_FOLDER" env INHERITED='from here' fly.py --name 'awk"ward $(x) \' --mem 100M \
		--commands_fn ../awkward.txt --env 'GREETING=a "b" $c' >/dev/null
	as_user alice mkdir 'pid$$' && in_folder 'pid$$' bash -c 'greet() { echo "hi $1"; }; export -f greet
		LONG=$(seq 2) muster submit --name function --mem 100M --command "greet \"\$LONG\""' >/dev/null
	queue exact -- printf '<%s>' '' 'a b' '$HOME' $'two\nlines' "'" --help

	as_user alice python3 -m venv --without-pip 'my venv'
	queue venv --venv 'my venv' --command 'python -c "import sys; print(sys.prefix)"'
	queue broken-venv --venv missing --no-check --command 'echo ran'
	if [[ -e $conda/.complete ]]; then
		mkdir -p "$home/conda/envs"
		cp -a "$conda" "$home/conda/envs/tiny"
		chmod -R a+rX "$home/conda"
		queue conda --conda conda --conda_name tiny --command 'command -v bzip2; echo ok | bzip2 | bunzip2'
	fi

	# Each task stays until another has started, so the limit is reached on any machine.
	queue limited --queue_count 7 --J 2 --command 'echo + >>gates/limited
		for _ in {1..600}; do (($(grep -c + gates/limited) > 1)) && break; sleep 0.1; done
		sleep 1; echo - >>gates/limited'

	printf '%s\n' 'echo once' 'echo try; [ -e gates/mended ] || exit 3' 'echo once' '[ -e gates/mended ]' | put flaky.txt
	queue flaky --commands_fn flaky.txt
	queue endless --queue_count 3 --J 1 --command 'echo begun; sleep 600'
	queue first --queue_count 2 --J 1 --command 'until [ -e gates/go ]; do sleep 0.2; done; sleep 1; echo done >>gates/first'
	queue second --after first --queue_count 3 --J 1 --command 'wc -l <gates/first'
	queue doomed --command 'until [ -e gates/go ]; do sleep 0.2; done; exit 1'
	queue after-doomed --after doomed --command 'echo ran'
	touch "$home/gates/go"
}

check_quoting() {
	local name='awk"ward $(x) \' home=$CLUSTER/home/alice
	assert_equal "$(printed "$name" 0)" "it's a \"test\" \$HOME $home \$(date) sub, stituted \$\$(x) \$(DOLLAR)"
	assert_equal "$(printed "$name" 1)" 'A,B|TWO  WORDS||141'
	assert_equal "$(printed "$name" 2)" "$home/$AWKWARD_FOLDER"
	assert_equal "$(printed "$name" 2 err)" '2 of 3, a "b" $c, from here'
	[[ $(folder_of "$name") =~ /alice_[0-9]{8}_[0-9]{6}_[0-9]{6}$ ]]
	(cd "$(folder_of "$name")" && ls {0,1,2}.{sh,out,err,log} 0.job)
	assert_equal "$(printed function 0)" $'hi 1\n2'
	assert_equal "$(printed exact 0)" $'<><a b><$HOME><two\nlines><\'><--help>'
}

check_venv() {
	assert_equal "$(printed venv 0)" "$CLUSTER/home/alice/my venv"
	assert_has "$(printed broken-venv 0 err)" "cannot activate the venv '$CLUSTER/home/alice/missing'"
	assert_equal "$(states_of broken-venv):$(printed broken-venv 0)" FAILED:
}

check_conda() {
	[[ -d $CLUSTER/home/alice/conda ]] || skip_unless_ci "there was no conda program to make an environment with"
	assert_equal "$(printed conda 0)" "$CLUSTER/home/alice/conda/envs/tiny/bin/bzip2"$'\nok'
}

check_limit() {
	await limited
	assert_equal "$(query '.tables.batch[0].completed' batch show limited)" 7
	assert_equal "$(most_at_once "$CLUSTER/home/alice/gates/limited")" 2
}

check_retry() {
	local folder
	await flaky
	folder=$(folder_of flaky)
	assert_equal "$(query '[.tables.tasks[].exit_code]' batch show flaky)" '[0,3,0,1]'
	assert_equal "$(muster batch logs flaky --failed)" $'==> 1.out <==\ntry'
	touch "$CLUSTER/home/alice/gates/mended"
	assert_equal "$(query '.tables.batch[0].tasks' batch retry flaky --mem 300M --wait)" 2
	assert_equal "$(query '[.tables.tasks[] | [.exit_code, .attempt]]' batch show flaky)" '[[0,1],[0,2],[0,1],[0,2]]'
	assert_equal "$(cd "$folder" && echo ./*.out.* && cat 1.out.1 1.out)" $'./1.out.1 ./3.out.1\ntry\ntry'
	assert_has "$(<"$folder/1.job")" 300
}

check_after() {
	assert_equal "$(printed second 0):$(printed second 2)" 2:2
	await after-doomed
	assert_equal "$(states_of after-doomed)" CANCELLED
	assert_fails 1 'it has 1 failed' submit --after doomed --command true
}

check_cancel() {
	eventually 120 has_states endless 'RUNNING PENDING PENDING'
	eventually 60 test -s "$(folder_of endless)/0.out"
	assert_equal "$(muster batch logs endless 0)" begun
	assert_equal "$(query '.tables.batch[0].cancelled' batch cancel endless)" 3
	eventually 60 has_states endless 'CANCELLED CANCELLED CANCELLED'
}

check_wait() {
	run -1 muster submit --mem 100M --wait --queue_count 2 --command 'exit $MUSTER_TASK'
	assert_has "$output" '1 completed, 1 failed'
	queue followed --command 'echo early; sleep 1; echo late'
	assert_equal "$(muster batch logs --follow)" $'early\nlate'
}

# queue_training_batches TIME INNER_COMMAND [INNER_OPTIONS]
queue_training_batches() {
	put job.sbatch <<-'SCRIPT'
		#!/bin/bash
		#SBATCH --job-name=scripted --gres=gpu:v100:1 -c 4
		#SBATCH --mem=32G --mail-type=NONE
		grep -shE '^Request(Cpus|GPUs|Memory) ' "${_CONDOR_JOB_AD-}" | sort | xargs ||:
		echo "${SLURM_CPUS_PER_TASK-} ${SLURM_GPUS_ON_NODE-} ${SLURM_MEM_PER_NODE-}"
	SCRIPT
	as_user alice muster submit --mem 3 -- ./job.sbatch >/dev/null 2>"$CLUSTER/scripted.notes"
	# It saves its progress at each signal, and is done in its run number $1.
	put checkpoints.py <<-'SCRIPT'
		import os, signal, sys, time
		run = os.environ["MUSTER_RESUMED"]
		signal.signal(signal.SIGUSR1, lambda *_: (time.sleep(0.5), print("saved", run), sys.exit()))
		print("run", run, flush=True)
		time.sleep(0 if run == sys.argv[1] else 600)
	SCRIPT
	queue resumed --resume 2 --time "$1" -- python3 checkpoints.py 1
	queue unfinished --resume 1 --time "$1" -- python3 checkpoints.py never
	put meet.py <<-'SCRIPT'
		import os, socket, time
		rank, place = os.environ["RANK"], (os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))
		if rank == "0":
		    print("0 of", os.environ["WORLD_SIZE"], "met", socket.create_server(place).accept()[0].recv(9).decode())
		while rank != "0" and (link := socket.socket()).connect_ex(place):
		    time.sleep(0.2)
		rank == "0" or link.send(rank.encode())
	SCRIPT
	queue two-nodes --nodes 2 -- python3 meet.py
	queue outer --gpus 1 --command "muster submit --name inner --mem 100M --command '$2' ${3-}"
}

check_resume() {
	assert_equal "$(printed resumed 0 | xargs):$(states_of resumed)" 'run 0 saved 0 run 1:COMPLETED'
	assert_equal "$(printed unfinished 0 | xargs):$(states_of unfinished)" 'run 0 saved 0 run 1 saved 1:TIMEOUT'
}

check_nodes() { assert_equal "$(printed two-nodes 0):$(states_of two-nodes)" '0 of 2 met 1:COMPLETED'; }

# Of jobs that another tool submitted: the array "theirs", whose tasks print 1 to 5 and from 1 on lack a module; "quiet",
# which prints nothing; and the array "sleepers". $1 is what joins an array's id and a task's.
check_other_jobs() {
	local id
	id=$(<"$CLUSTER/home/alice/theirs.id")
	assert_equal "$(muster logs "$id${1}0" --follow | xargs)" '1 2 3 4 5'
	muster logs theirs --follow >/dev/null
	assert_equal "$(muster logs theirs 0 --tail 2 | xargs)" '4 5'
	assert_equal "$(muster logs "$id" --failed --tail 1 | grep -c "No module named 'absent'")" 2
	eventually 60 has_two_failures
	assert_has "$(muster logs quiet --follow 2>&1)" 'Nothing was printed'
	assert_fails 1 'to succeed, but job' submit --after "$id" --command true
	CLUSTER_USER=bob assert_fails 1 "is alice's, not yours" cancel "$(<"$CLUSTER/home/alice/sleepers.id")"
}

has_two_failures() { [[ $(query '[.tables.failures[] | [.cause, .count]]' job theirs) == '[["module",2]]' ]]; }

check_other_jobs_end() {
	local id
	id=$(<"$CLUSTER/home/alice/sleepers.id")
	eventually 120 muster attach "$id${1}1" --dry-run
	queue after-sleepers --after "$id" --command 'echo ran'
	assert_has "$(as_user alice script -qec 'muster cancel' /dev/null <<<n)" "task 0 of 'after-sleepers'"
	assert_equal "$(states_of after-sleepers)" PENDING
	assert_has "$(muster cancel sleepers 1)" "Cancelled job $id${1}1 ('sleepers'): running"
	assert_equal "$(query '.tables.batch[0].cancelled' cancel "$id${1}0" "$id${1}2" | xargs)" 1
	await after-sleepers
	assert_equal "$(states_of after-sleepers)" CANCELLED
}
