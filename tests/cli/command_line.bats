#!/usr/bin/env bats
# Options, help, the configuration and output, which all commands share.
# shellcheck disable=SC2154,SC2016
load ../support/common

setup() { isolate; }

@test "options stand anywhere, in any of their spellings" {
	expected=$(muster report usage --demo --days-back 7 --by account --json | jq .tables)
	assert_equal "$(muster --demo=True --days_back=7 report --format json usage --by account | jq .tables)" "$expected"
	assert_equal "$(query '[.tables.holders[].user] | sort' --demo who heron dingo)" '["dingo","heron"]'
	assert_equal "$(query '[.tables.holders[].user]' who -uheron --me False --demo)" '["heron"]'
}

@test "a typing mistake gets the nearest right word, and exit status 2" {
	assert_fails 2 "did you mean 'who'?" woh
	assert_fails 2 "did you mean 'report usage'?" usage
	assert_fails 2 "did you mean 'usage'?" report usgae
	assert_fails 2 "did you mean '--account'?" who --acount x
	assert_fails 2 "did you mean 'gpu-type'?" who --by gputype
	assert_fails 2 "did you mean 'gpus_pending'?" who --demo --columns user,gpu_pending
	assert_fails 2 "did you mean 'holders'?" who --demo --table holder
	assert_fails 2 "did you mean 'PENDING'?" jobs --demo --state pendng
}

@test "a wrong value names its option" {
	assert_fails 2 "--limit takes a whole number of 0 or more, not '-1'" who --limit -1
	assert_fails 2 "--since takes a time" report usage --since 2026-02-30
	assert_fails 2 "--user needs a value" jobs --user --json
	assert_fails 2 "unexpected argument 'extra'" nodes extra
	assert_fails 2 "--csv cannot go with" who --json --csv
	assert_fails 2 png who -o chart.png
}

@test "a mistake in the configuration names its line" {
	printf 'store:\n  pth: /x\n' >config.yaml
	assert_fails 1 "config.yaml line 2: unknown key 'store.pth'; did you mean 'path'?" who --config config.yaml
	printf 'engine:\n  threads: many\n' >config.yaml
	assert_fails 1 "line 2: 'engine.threads' must be a whole number" who --config config.yaml
	printf 'store: [\n' >config.yaml
	assert_fails 1 'not YAML' who --config config.yaml
	assert_fails 1 "cannot read 'absent.yaml'" who --config absent.yaml
}

@test "every command has help that ends in examples" {
	mapfile -t commands < <(muster --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)(  .*)?$/\1/p')
	((${#commands[@]} >= 5))
	for command in "${commands[@]}"; do
		read -ra words <<<"$command"
		help=$(muster "${words[@]}" --help)
		assert_has "$help" "Usage: muster $command"
		assert_has "${help##*$'\nExamples\n'}" "  muster ${words[0]}"
	done
}

@test "a table can be picked, sorted, cut and written to a file" {
	muster who --demo --table gpu_types --columns gpu_type,gpus --sort gpus,-gpu_type --limit 3 -o out.tsv
	assert_equal "$(<out.tsv)" $'gpu_type\tgpus\nl4\t24\nv100\t32\nh100\t32'
	assert_equal "$(ls)" out.tsv
}

@test "a failure leaves an earlier output file as it was" {
	echo earlier >out.csv
	assert_fails 2 'no column' who --demo --columns nothing -o out.csv
	run -1 bash -c 'ulimit -f 1; muster jobs --demo -o out.csv 2>&1 | cat; exit "${PIPESTATUS[0]}"'
	assert_has "$output" 'File too large'
	assert_equal "$(ls):$(<out.csv)" out.csv:earlier
}

@test "a full disk, a closed pipe and an unreadable file each give one line" {
	run -1 bash -c 'muster who --demo >/dev/full'
	assert_equal "$output" 'muster: cannot write the output: No space left on device'
	assert_fails 1 "absent.psv" report usage --db absent.psv
	assert_fails 1 "cannot write 'no/such/folder.csv'" who --demo -o no/such/folder.csv
}

@test "colour and fitting are for terminals only" {
	on_terminal() { "$MUSTER_PYTHON" -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" </dev/null; }
	assert_has "$(TERM=xterm on_terminal muster who --demo)" $'\e['
	assert_lacks "$(TERM=xterm NO_COLOR=1 on_terminal muster who --demo)" $'\e['
	assert_lacks "$(muster who --demo)" $'\e['
	(($(COLUMNS=60 muster who --demo | LC_ALL=C.UTF-8 wc -L) <= 60))
}

@test "the demo is marked, is the same every day, and touches no store" {
	export MUSTER_STORE=$PWD/store
	figures='.tables.totals[0] | [.jobs, (.gpu_hours | round)]'
	assert_equal "$(MUSTER_NOW=2024-05-17T09:00:00Z query "[($figures), .generated_at, .notes[0][:5]]" report usage --demo)" \
		"[$(query "$figures" report usage --demo),\"2024-05-17T00:00:00Z\",\"Demo:\"]"
	muster ingest --demo
	[[ ! -e store ]]
	assert_equal "$(query '[([.tables.holders[].gpus] | add) == .tables.totals[0].gpus_held, .tables.totals[0].nodes]' who --demo)" '[true,60]'
}

@test "usage on a real site's dump" {
	need_public_samples
	assert_equal "$(query '.tables.totals[0] | [.jobs, .users, (.gpu_hours * 100 | round)]' report usage --all --db "$PUBLIC_SAMPLES/sacct/fox-2025-gpu.psv")" '[122,24,93334]'
}

@test "no library is loaded from the working directory" {
	echo rubbish >libjansson.so.4
	assert_has "$(muster --version)" 'muster '
}

@test "a closed pipe ends it quietly, by SIGPIPE as with other Unix tools" {
	for command in who export; do
		run -0 "$MUSTER_PYTHON" -c 'import os, subprocess, sys; r, w = os.pipe(); os.close(r); print(subprocess.call(sys.argv[1:], stdout=w))' \
			muster $command --demo
		assert_equal "$output" -13
	done
}

@test "Ctrl-C leaves no scheduler call, spill folder or half-written file" {
	mkdir tmp out
	for program in squeue sinfo scontrol sacct; do
		stand_in $program <<<'sleep 600 & echo $$ $! >>"$HOME/pids"; wait'
	done
	interrupt() {
		TMPDIR=$PWD/tmp "$MUSTER_PYTHON" - "$@" <<-'PYTHON'
			import glob, signal, subprocess, sys, time
			signal.signal(signal.SIGINT, signal.default_int_handler)
			child = subprocess.Popen(sys.argv[2:])
			while child.poll() is None and not glob.glob(sys.argv[1]):
			    time.sleep(0.01)
			time.sleep(0.1)
			child.send_signal(signal.SIGINT)
			print(child.wait())
		PYTHON
	}
	assert_equal "$(interrupt "$HOME/pids" muster report usage --scheduler slurm)" -2
	for pid in $(<"$HOME/pids"); do
		for _ in {1..100}; do
			[[ $(ps -o state= -p "$pid") == [^Z] ]] || continue 2
			sleep 0.05
		done
		fail "process $pid is still there"
	done
	assert_equal "$(interrupt 'tmp/*' muster sql --demo 'SELECT count(*) FROM range(10000000000000)' -o out/count.csv)" -2
	assert_equal "$(find tmp out -mindepth 1)" ''
}
