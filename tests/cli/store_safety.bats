#!/usr/bin/env bats
# The store: damage is found and mended, mistakes are taken back, and sharing is remembered.
load ../support/common
load ../support/history

setup() {
	isolate
	export MUSTER_STORE=$PWD/store
	HEADER='JobID|Cluster|User|State|Submit|Start|ElapsedRaw|NCPUS'
	printf '%s\n' "$HEADER" "$(job 1 east ann 01-06 1)" "$(job 2 east bo 01-07 2)" "$(job 3 east ann 03-07 4)" >east.psv
	printf '%s\n' "$HEADER" "$(job 1 west bo 01-06 8)" "$(job 2 west ann 01-07 16)" >west.psv
}

# job ID CLUSTER USER MONTH-DAY CPUS: an hour's run.
job() { echo "$1|$2|$3|COMPLETED|2025-$4T08:00:00|2025-$4T08:00:00|3600|$5"; }

hours() { rows 'SELECT sum(cpu_hours) FROM runs'; }

# flip FILE OFFSET BIT, and keep the file's time.
flip() {
	python3 - "$@" <<-'PYTHON'
		import os, sys
		path, at, bit = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
		before = os.stat(path)
		with open(path, "r+b") as file:
		    file.seek(at % before.st_size)
		    byte = file.read(1)[0] ^ 1 << bit
		    file.seek(at % before.st_size)
		    file.write(bytes([byte]))
		os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
	PYTHON
}

@test "no flipped bit, in data or manifest, gives a figure" {
	muster ingest east.psv
	RANDOM=1
	for file in store/runs/2025-01* store/manifest.json; do
		for _ in {1..8}; do
			local at=$RANDOM bit=$((RANDOM % 8))
			flip "$file" "$at" "$bit"
			assert_fails 1 'damaged' report usage --all
			flip "$file" "$at" "$bit"
		done
	done
	assert_equal "$(hours)" 7
}

@test "the message names the file, the dates and a remedy that works" {
	muster ingest east.psv
	local file=(store/data/2025-01*)
	flip "${file[0]}" 100 0
	assert_fails 1 "${file[0]}' is damaged, so it lacks 2 runs from 2025-01-06 to 2025-01-07; ingest their source again" report usage --all
	assert_fails 1 'is damaged' export
	assert_fails 1 'is damaged' job 1

	# Neither other jobs with the same ids nor a part of its own make it whole.
	run -1 muster ingest west.psv
	head -n 2 east.psv >part.psv
	run -1 muster ingest part.psv part.psv
	assert_fails 1 'lacks 1 run from' report usage --all
	muster ingest east.psv
	assert_equal "$(hours)" 31
}

@test "the remedy works when every file is lost, and in another zone" {
	TZ=Asia/Tokyo muster ingest east.psv west.psv
	rm store/data/*
	muster ingest west.psv east.psv
	assert_equal "$(hours)" 31
}

@test "doctor finds a missing file, and what has no source can be given up" {
	muster ingest east.psv
	flip store/data/2025-03* 100 0
	assert_fails 1 'is damaged' sql 'FROM SOURCE_RUNS()' --until 2025-02-01
	assert_equal "$(query '.tables.result[0].n' sql 'SELECT count(*) AS n FROM jobs' --until 2025-02-01)" 2
	rm store/data/2025-03*
	assert_fails 1 'is missing' report usage --all
	run -1 muster doctor --json
	assert_has "$output" 'is missing, so it lacks 1 run from 2025-03-07'
	run -1 muster forget --damaged
	muster forget --damaged --yes
	assert_equal "$(hours)" 3
	assert_equal "$(query '.tables.checks[] | select(.check == "store").status' doctor)" ok
}

@test "a store from before checksums is mended too, and a damaged small table is dropped" {
	cp -r "$FIXTURES/history/store-v1" store
	for file in store/data/*; do truncate -s 100 "$file"; done
	assert_has "$(query '.notes[]' ingest "$FIXTURES/history/sacct.psv")" 'its node_shapes were dropped'
	assert_equal "$(totals)" '[4,15,7]'
}

@test "--undo shows what would go, and takes back the last ingest that changed anything" {
	muster ingest east.psv
	{ echo "$HEADER" && job 3 east ann 03-07 32; } >wrong.psv
	muster ingest west.psv wrong.psv
	muster ingest west.psv
	run -1 --separate-stderr muster ingest --undo --json
	assert_equal "$(jq -c '[.tables.changes[] | [.change, .cluster, .rows, .cpu_hours]]' <<<"$output")" \
		'[["removed","east",1,32],["removed","west",2,24],["restored","east",1,4]]'
	assert_equal "$(hours)" 59
	muster ingest --undo --yes
	assert_equal "$(hours)" 7
	assert_fails 1 'no ingest to undo' ingest --undo --yes
	assert_equal "$(added west.psv)" '[2,0]'
}

@test "at a terminal it asks, and only a yes confirms" {
	muster ingest east.psv
	run -1 script -qec 'muster ingest --undo' /dev/null <<<''
	assert_equal "$(hours)" 7
	assert_has "$(script -qec 'muster ingest --undo' /dev/null <<<y)" 'It is undone'
	assert_fails 1 'no history' ingest --status
}

@test "forget takes a cluster or a span of time out of every table" {
	cp -r "$FIXTURES/history/store-v1" old
	muster ingest east.psv west.psv
	run -1 muster forget --cluster west
	assert_fails 1 "did you mean 'west'" forget --cluster wset --yes
	assert_fails 2 'name what to forget' forget --yes
	assert_fails 2 'need a name' forget --cluster , --until 2026-01-01 --yes
	assert_equal "$(hours)" 31
	muster forget --cluster west --since 2025-01-07 --yes
	assert_equal "$(hours)" 15
	muster forget --until 2025-01-07 --yes
	assert_equal "$(hours)" 6
	muster forget --cluster "$(rows 'SELECT DISTINCT cluster FROM node_shapes' --store old)" --store old --yes
	assert_equal "$(jq -c '.tables.node_shapes' old/manifest.json)" '[]'
}

@test "nothing of a forgotten person stays in the folder" {
	echo '9|east|ann|COMPLETED|soon|soon|1|1' >>east.psv
	echo '10|east|joanna|COMPLETED|soon|soon|1|1' >>east.psv
	muster ingest east.psv
	muster ingest west.psv
	muster forget --user ann --yes
	assert_equal "$(hours)" 10
	for file in store/data/2025*; do
		assert_equal "$(rows 'SELECT DISTINCT "user" FROM runs' --db "$file")" bo
	done
	assert_equal "$(grep -v '^#' store/rejects/* | cut -d '|' -f 3)" joanna
	assert_fails 1 'no ingest to undo' ingest --undo
}

@test "a live ingest does not fetch a forgotten span again, but does an undone one" {
	stand_in sacct <<-'SCRIPT'
		[[ $* =~ uts([0-9]+).*uts([0-9]+) ]] || exit 0
		echo 'JobID|State|Start|ElapsedRaw|NCPUS'
		for day in 1 2 3; do
			start=$((1735689600 + day * 86400 - 43200))
			((start < BASH_REMATCH[1] || start > BASH_REMATCH[2])) || echo "$day|COMPLETED|$start|3600|$((10 ** day))"
		done
	SCRIPT
	for program in scontrol sinfo squeue sacctmgr; do stand_in $program <<<'exit 1'; done
	MUSTER_NOW=2025-01-03 muster ingest --scheduler slurm --since 2025-01-01
	export MUSTER_NOW=2025-01-04
	muster ingest --scheduler slurm
	muster ingest --undo --yes
	assert_equal "$(hours)" 110
	muster ingest --scheduler slurm
	muster forget --since 2025-01-02 --until 2025-01-03 --yes
	muster ingest --scheduler slurm
	assert_equal "$(hours)" 1010
	muster ingest --scheduler slurm --since 2025-01-01
	assert_equal "$(hours)" 1110
}

@test "a store remembers how it is shared" {
	local group
	group=$(id -Gn | awk '{print $NF}')
	((EUID)) || group=daemon
	echo "store: {group: $group}" >config.yaml
	muster ingest east.psv --config config.yaml
	(umask 077 && muster ingest west.psv)
	assert_equal "$(stat -Lc '%a %G' store/manifest.json store/data/* | sort -u)" "640 $group"
	assert_equal "$(stat -Lc '%a %G' store/runs)" "2750 $group"
	muster ingest east.psv --store private
	assert_equal "$(stat -c %a private/manifest.json private/data/* | sort -u)" 600
}
