#!/usr/bin/env bats
# shellcheck disable=SC2016
# Recordings with known contents, in plot and in the store.

load ../support/common
load ../support/recorder

START=1772359200 # 2026-03-01 10:00
BUSY='"2 4194304 0 0 90 30000 300 60"' IDLE='"0.1 1048576 0 0 0 4 60 30"'

setup() {
	isolate
	ME=$(id -un) OWN=$HOME/.local/state/muster/recordings
	export MUSTER_NOW=$((START + 7200))
	echo 'JobID|JobIDRaw|User|State|Submit|Start|End|ElapsedRaw|NNodes|AllocTRES|TotalCPU' >jobs.psv
}

# ran ID OWN_ID USER [NODES [TOTAL_CPU [START [END]]]]: an hour's run, with a GPU on each node.
ran() {
	local from=2026-03-01T${6:-10:00}:00 nodes=${4:-1}
	echo "$1|$2|$3|COMPLETED|$from|$from|2026-03-01T${7:-11:00}:00|3600|$nodes|cpu=4,mem=32G,gres/gpu=$nodes,node=$nodes|${5-}" >>jobs.psv
}

stored() { query '[.tables[][] | [.[]]]' sql "SELECT $1 FROM runs ORDER BY id, start_time"; }

verdict() {
	rm -rf out
	recording out 7 "$ME" $START 7200 "$1" 'cpus 4' 'mem_mib 32768'
	COLUMNS=300 muster plot -c out | sed -n 's/^- //p'
}

@test "format 1 stays readable" {
	assert_equal "$(query '(.tables.jobs[0] | [.job, .name, .seconds, .cpu_time_s, .mem_used_bytes]), [.tables.gpus[].util_pct]' \
		plot -c "$FIXTURES/recordings")" $'["117_5","a b",30,45,2097152]\n[50,null]'
	sed '1s/1/2/' "$FIXTURES"/recordings/*.rec >later.rec
	assert_fails 1 'needs a newer muster' plot -c later.rec
	mkdir empty
	assert_fails 1 'has no recordings' plot -c empty
}

@test "the verdict says what the shape shows" {
	assert_equal "$(verdict "$BUSY")" 'Its GPU was busy 90% of the time.'
	assert_equal "$(verdict "$IDLE")" 'It never used its GPU.'
	assert_equal "$(verdict '"1 9 0 0 0 30720 60 30"')" 'Its GPU stood idle throughout, with 30G of GPU memory taken.'
	assert_equal "$(verdict '"1 9 0 0 - 30720 - -"')" 'The use of 1 GPU is unknown.'
	assert_equal "$(verdict "t <= 3600 ? $BUSY : $IDLE")" 'Its GPU was idle since 2026-03-01 11:00, for the last 1h of the run.'
	assert_equal "$(UNFINISHED=1 verdict "t <= 3600 ? $BUSY : $IDLE")" 'Its GPU has been idle since 2026-03-01 11:00, for 1h.'
	assert_equal "$(verdict "$BUSY \" 0 4 60 30 0 4 60 30 0 4 60 30\"")" 'Only 1 of 4 GPUs worked; GPUs 1, 2, 3 stood idle.'
	assert_has "$(verdict '"3.9 9 0 0 20 30000 90 40"')" 'The GPU looks starved: busy 20% of the time while the CPUs were full'
	assert_equal "$(verdict '"1 9 0 0 20 30000 90 40"')" 'Its GPU was busy 20% of the time.'
	assert_equal "$(UNFINISHED=1 verdict '"1 " t / 7200 * 24 * 1048576 " 0 0"')" \
		'Memory is growing towards its limit: 24G of 32G, and full in about 40m.'
	assert_equal "$(verdict '"1 " (t < 900 ? t * 9000 : 9000000) " 0 0"')" 'It kept 1.0 of 4 cores busy.'
}

@test "programs side by side add up, and two recordings of one cgroup or one GPU do not" {
	for SERIAL in 1 2; do
		recording side 7 "$ME" $START 600 "$BUSY" 'scope program'
		recording whole 7 "$ME" $((START + SERIAL * 300)) 600 "$BUSY" 'scope job'
		recording after 7 "$ME" $((START + SERIAL * 600)) 600 "$BUSY" 'scope program'
	done
	SERIAL=3 recording side 7 "$ME" $START 300 "$BUSY" 'scope inner'
	figures='.tables.jobs[] | [.cpu_time_s, .mem_used_bytes / 1073741824, .gpus, .gpu_util_pct]'
	assert_equal "$(query "$figures" plot -c side)" '[2400,8,1,90]'
	assert_equal "$(query "$figures" plot -c whole)" '[1800,4,1,90]'
	assert_equal "$(query "$figures" plot -c after)" '[2400,4,1,90]'
}

@test "--follow draws until the recording ends" {
	UNFINISHED=1 recording out 7 "$ME" $START 7200 "$BUSY"
	muster plot -c out --follow >frames 3>&- &
	until grep -q 'GPU use' frames; do sleep 0.1; done
	printf '%s\n' "s $((START + 14400)) 7200 1 1 0 0 10 1 1 1" 'end 0' >>out/*.rec
	wait $!
	assert_equal "$(sed -n 's/^- Its GPU was busy //p' frames | uniq)" $'90% of the time.\n50% of the time.'
}

@test "ingest gives each run its own recordings, and reports and plot work from them" {
	ran 117_5 122 "$ME"
	ran 27+1 28 "$ME"
	ran 30 30 "$ME" 1 '' 10:00 11:00
	ran 30 30 "$ME" 1 '' 11:05 12:05
	ran 31 31 someone-else
	recording "$OWN" 122 "$ME" $START 3600 "$IDLE"
	recording "$OWN" 28 "$ME" $START 3600 "$BUSY"
	recording "$OWN" 30 "$ME" $START 3600 "$BUSY"
	recording "$OWN" 30 "$ME" $((START + 3900)) 3600 "$IDLE"
	recording "$OWN" 31 "$ME" $START 3600 "$IDLE"
	assert_equal "$(query '.tables.sources[1] | [.source, .runs, .added, .updated]' ingest jobs.psv)" '["recordings",4,0,4]'
	assert_equal "$(stored 'id, round(cpu_time_s), mem_used_bytes >> 30, gpu_util_pct, gpu_source')" \
		'[["117_5",360,1,0,"recorder"],["27+1",7200,4,90,"recorder"],["30",7200,4,90,"recorder"],["30",360,1,0,"recorder"],["31",null,null,null,null]]'
	assert_equal "$(query '[.tables.sources[].updated]' ingest jobs.psv)" '[0,0]'
	assert_equal "$(query '.tables.jobs[0].gpu_pct' job 27+1)" 90
	assert_equal "$(query '[.tables.jobs[] | .job, .gpu_util_pct]' plot 117_5 27 30)" '["117_5",0,"27+1",90,"30",0]'
	assert_equal "$(query '.tables.jobs[0].job' plot 117)" 117_5
	assert_fails 1 "has measured job 31" plot 31
}

@test "a run that is fetched again after an undo gets its recordings again" {
	stand_in sacct <<<"cat '$PWD/jobs.psv'"
	for program in scontrol sinfo squeue sacctmgr; do stand_in $program <<<'exit 1'; done
	ran 1 1 "$ME"
	MUSTER_NOW=$((START + 3700)) muster ingest --scheduler slurm --since 2026-03-01
	ran 2 2 "$ME" 1 '' 10:30 11:30
	recording "$OWN" 2 "$ME" $((START + 1800)) 3600 "$BUSY"
	muster ingest --scheduler slurm
	muster ingest --undo --yes
	assert_equal "$(stored 'id, gpu_util_pct')" '[["1",null]]'
	muster ingest --scheduler slurm
	assert_equal "$(stored 'id, gpu_util_pct')" '[["1",null],["2",90]]'
}

@test "a recording of part of a job is not taken for the whole" {
	ran 1 1 "$ME" 2
	ran 2 2 "$ME"
	ran 3 3 "$ME" 1 03:00:00
	recording out 1 "$ME" $START 3600 "$IDLE"
	recording out 2 "$ME" $START 600 "$IDLE"
	recording out 3 "$ME" $START 3600 "$IDLE"
	recording out 4 "$ME" $START 3600 "$IDLE"
	run -0 muster ingest jobs.psv out
	assert_has "$output" 'Recorded only in part: 3 runs'
	assert_has "$output" 'Left out: the recordings of 1 job'
	assert_equal "$(query '[.tables.jobs[] | [.cpu_pct, .mem_pct]]' job 1 2 3)" '[[null,null],[null,null],[75,null]]'
	assert_equal "$(stored 'gpu_cover_pct')" '[[50],[null],[100]]'
	assert_equal "$(find out -type f | wc -l) $(find out -type d)" '4 out'
}

@test "in a site's folder, only the site speaks of other people's jobs" {
	((EUID == 0)) || skip_unless_ci 'files of other owners need root'
	for id in 1 2 3; do
		ran $id $id nobody
		recording site $id nobody $START 3600 "$IDLE"
	done
	chown daemon site site/1@*
	chown nobody site/2@*
	chown bin site/3@*
	mkfifo site/1@1@pipe@1-1.rec
	echo "recordings: {path: $PWD/site}" >config.yaml
	MUSTER_CONFIG=config.yaml muster ingest jobs.psv
	assert_equal "$(stored gpu_source)" '[["recorder"],["recorder"],[null]]'
}

@test "a user's file gains no authority by being thinned, and makes no run for someone else" {
	((EUID == 0)) || skip_unless_ci 'files of other owners need root'
	ran 1 1 nobody
	recording site 1 nobody $START 3600 "$BUSY \"$(printf ' 0 4 60 30%.0s' {1..20})\"" 'scope site'
	chown nobody site/*
	echo "recordings: {path: $PWD/site}" >config.yaml
	MUSTER_CONFIG=config.yaml muster ingest jobs.psv
	assert_equal "$(stat -c %U site/ended/*) $(grep '^scope' site/ended/*)" 'root scope job'

	recording out pid1 nobody $START 60 "$BUSY"
	recording out pid2 daemon $START 60 "$BUSY"
	sed -i '/^scheduler/d' out/*
	chown nobody out/*
	muster ingest out
	assert_equal "$(stored 'id, user')" '[["1","nobody"],["pid1","nobody"]]'
}

@test "after an ingest a long recording is thinned, with the same totals, and at last removed" {
	echo "5|5|$ME|COMPLETED|2026-03-01T10:00:00|2026-03-01T10:00:00|2026-03-02T10:00:00|86400|1|cpu=4,gres/gpu=1|" >>jobs.psv
	recording "$OWN" 5 "$ME" $START 86400 "t == 40000 ? $BUSY : $IDLE"
	touch -d "@$((START + 86400))" "$OWN"/*
	export MUSTER_NOW=$((START + 90000))
	figures='.tables.jobs[0] | [.seconds, (.cpu_time_s | round), .mem_used_bytes, (.gpu_util_pct * 8640 | round)]'
	assert_equal "$(query "$figures" plot 5)" '[86400,8659,4294967296,90]'
	muster ingest jobs.psv
	assert_equal "$(ls "$OWN") $(grep -c '^s ' "$OWN"/ended/*)" 'ended 720'
	assert_equal "$(query "$figures" plot 5)" '[86400,8659,4294967296,90]'
	assert_equal "$(query '.tables.sources[1].updated' ingest --store another jobs.psv)" 1
	MUSTER_NOW=$((START + 92 * 86400)) muster ingest jobs.psv
	assert_equal "$(ls "$OWN/ended")" ''
}

@test "a program outside any job becomes a run of its own, once" {
	unset MUSTER_NOW SLURM_JOB_ID
	run -3 muster record --out out -- sh -c 'exit 3'
	muster ingest out
	muster ingest out/*.rec
	assert_equal "$(stored 'name, state, exit_code, cpu_source')" '[["sh","FAILED",3,"recorder"]]'
}
