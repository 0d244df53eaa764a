#!/usr/bin/env bats
# No output replaces an input, and input past a limit is refused at once.
load ../support/common
load ../support/history

setup() {
	isolate
	export MUSTER_STORE=$PWD/store
	cp "$FIXTURES/history/sacct.psv" jobs.csv
}

# capped PART ARGUMENT...: fails with PART, within 5 s of CPU time and 1 GB of data. The sanitizers
# reserve more than that before they begin.
capped() {
	(
		ulimit -t 5
		ldd "$MUSTER_BUILD/muster" | grep -q asan || ulimit -d 1000000
		assert_fails 1 "$@"
	)
}

@test "no output replaces an input, by any path or link" {
	ln -s jobs.csv soft.csv && ln jobs.csv hard.csv && ln -s . here
	for output in jobs.csv soft.csv hard.csv here/jobs.csv "$PWD/jobs.csv"; do
		assert_fails 2 'would be lost' report usage --db jobs.csv -o "$output"
	done
	for command in 'ingest' 'plot -c' 'who --from' 'outreach --demo --userlist' 'export --db' 'submit --demo --commands-fn'; do
		# shellcheck disable=SC2086
		assert_fails 2 'would be lost' $command soft.csv -o jobs.csv
	done
	assert_fails 2 'would be lost' report usage --db - -o hard.csv <jobs.csv
	echo 'outreach: {userlist: jobs.csv}' >config.txt
	assert_fails 2 'would be lost' outreach --demo --config config.txt -o jobs.csv
	MUSTER_CONFIG=config.txt assert_fails 2 'would be lost' who --demo -o config.txt
	run ! bash -c 'muster report usage --db jobs.csv >>hard.csv'
	cmp jobs.csv "$FIXTURES/history/sacct.psv"
	[[ ! -e store ]]
}

@test "nor a part of the store or of a capture, while other files are replaced" {
	muster ingest jobs.csv
	muster capture saved --demo
	cp -r store store.before && cp -r saved saved.before
	for output in store/manifest.json store/runs/*.parquet; do
		assert_fails 2 'would be lost' report usage --format csv -o "$output"
	done
	for output in saved/*; do
		assert_fails 2 'would be lost' who --from saved --json -o "$output"
	done
	diff -r store store.before && diff -r saved saved.before
	muster report usage --all -o store/usage.csv
	muster report usage --all -o store/usage.csv
}

@test "nor a recording, or a file that a submitted command names" {
	cp -r "$FIXTURES/recordings" .
	assert_fails 2 'would be lost' plot -c recordings --json -o recordings/*.rec
	diff -r recordings "$FIXTURES/recordings"
	echo 'print(1)' >train.py
	assert_fails 2 'would be lost' submit --demo -o train.py -- python3 train.py
	assert_fails 2 'would be lost' submit --demo -o jobs.csv --command 'python3 train.py jobs.csv'
	assert_equal "$(<train.py)" 'print(1)'
}

@test "a configuration past a limit is refused at once" {
	capped 'limit of 4 MiB' doctor --config /dev/zero
	head -c 200000 /dev/zero | tr '\0' '[' >deep.yaml
	capped 'limit of 32 levels' doctor --config deep.yaml
	{ echo 'staff:' && seq -f '- &a%.0f x' 90000; } >anchors.yaml
	capped 'limit of 1000 anchors' doctor --config anchors.yaml
	{ echo 'staff:' && yes -- '- x' | head -n 900000; } >long.yaml
	capped 'limit of 100000 values' doctor --config long.yaml
	{ printf 'staff:\n- &a %01000000d\n' 0 && yes -- '- *a' | head -n 90000; } >aliases.yaml
	capped 'limit of 16 MiB' doctor --config aliases.yaml
	{ echo 'node_shapes:' && seq -f '  n%.0f-[1-199999]: {cpus: 1}' 1000; } >hosts.yaml
	capped 'limit of 200000 nodes' report usage --db jobs.csv --config hosts.yaml
	{ printf 'gpus:\n nodes:\n' && seq -f '  n%.0f-[1-199999]: 40G' 1000; } >hosts.yaml
	capped 'limit of 200000 nodes' report usage --db jobs.csv --config hosts.yaml
}

@test "a configuration with a line for each of 5,000 nodes is within them" {
	{ echo 'node_shapes:' && seq -f '  n%.0f: {cpus: 64, memory: 512G, gpus: 4, gpu_type: a100, partitions: gpu}' 5000; } >nodes.yaml
	assert_equal "$(rows 'SELECT count(*) FROM node_shapes' --db jobs.csv --config nodes.yaml)" 5000
}

@test "every other input has a limit too" {
	for command in 'ingest' 'report usage --db' 'plot -c' 'plot --demo --arch-file' 'outreach --demo --userlist' \
		'submit --demo --commands-fn' 'who --from'; do
		# shellcheck disable=SC2086
		capped '' $command /dev/zero
	done
	capped 'limit of 1000000 commands' submit --demo --commands-fn - < <(yes true 2>/dev/null)
	capped 'limit of 16 MiB' outreach --demo --userlist - < <(echo user,email && yes ann,ann@example.org 2>/dev/null)
	mkdir templates && ln -s /dev/zero templates/full.txt
	capped 'limit of 1 MiB' outreach --demo --email --templates templates
	echo 'serve: {proxy: {secret_file: /dev/zero}}' >secret.yaml
	capped 'limit of 1 MiB' serve --demo --config secret.yaml
	mkdir -p endless && ln -s /dev/zero endless/manifest.json
	capped 'limit of 128 MiB' report usage --store endless
}

@test "a second YAML document is an error, and an empty one is not" {
	printf -- '---\nstaff: [owl]\n---\nwaste: {exempt: {users: [wolf]}}\n' >two.yaml
	assert_fails 1 'two.yaml line 3: a second YAML document' waste --demo --config two.yaml
	printf -- '---\n---\nengine: {threads: 1}\n---\n# the end\n' >one.yaml
	assert_equal "$(rows "SELECT current_setting('threads')" --db jobs.csv --config one.yaml)" 1
}

@test "a mistyped TZ or MUSTER_NOW is an error" {
	for zone in Europe/Olso CEST +02:00; do
		TZ=$zone assert_fails 2 "unknown time zone '$zone'" ingest jobs.csv
	done
	MUSTER_NOW=2025-13-01 assert_fails 2 MUSTER_NOW ingest jobs.csv
	[[ ! -e store ]]
	for zone in '' UTC0 :Europe/Oslo :/etc/localtime 'CET-1CEST,M3.5.0,M10.5.0/3' '<+03>-3'; do
		TZ=$zone muster completion bash >/dev/null
	done
}

@test "a source of which most rows cannot be read has failed" {
	{ printf 'JobID|ElapsedRaw|NCPUS\n1|3600|1\n' && seq -f '%.0f|soon|1' 2 300; } >bad.psv
	run -1 muster ingest bad.psv
	assert_has "$output" 'most rows cannot be read, 299 of 300'
	assert_fails 1 '299 of 300' report usage --all --db bad.psv
	head -n 3 bad.psv | muster ingest -
}

@test "a site's limit on the span of a query shortens the windows" {
	stand_in sacct <<-'SCRIPT'
		[[ $* =~ uts([0-9]+).*uts([0-9]+) ]] || exit 0
		since=${BASH_REMATCH[1]} until=${BASH_REMATCH[2]}
		((until - since < 40000)) || { echo 'sacct: error: Too wide of a date range in query' >&2; exit 1; }
		echo 'JobID|State|Start|ElapsedRaw|NCPUS'
		for start in 1735700000 1735770000 1735840000; do
			((start < since || start > until)) || echo "$start|COMPLETED|$start|3600|1"
		done
	SCRIPT
	for program in scontrol sinfo squeue sacctmgr; do stand_in $program <<<'exit 1'; done
	MUSTER_NOW=2025-01-03 muster ingest --scheduler slurm --since 2025-01-01
	assert_equal "$(rows 'SELECT count(*) FROM runs')" 3
}
