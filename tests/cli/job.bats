#!/usr/bin/env bats
# job, and jobs over the history. report_usage.bats describes the fixture.
# shellcheck disable=SC2154
load ../support/common

setup() {
	isolate
	export MUSTER_NOW=2025-02-10T00:00:00Z
	SMALL=(--db "$FIXTURES/reports/small.psv")
}

@test "a card has what the job asked for and used, its steps, and advice with the option" {
	run muster job logs/slurm-1.out "${SMALL[@]}"
	assert_has "$output" 'Job 1 (early): COMPLETED'
	assert_has "$output" 'waited 1h'
	assert_has "$output" "used 3 of 64 GB of memory: \`--mem=4G\` would do"
	assert_has "$output" '--cpus-per-task=1'
	assert_has "$output" 'batch'
}

@test "ids of every form find their job, and runs and tasks are gathered" {
	assert_equal "$(query '.tables.jobs[] | [.id, .state, .elapsed_s, .cpus, .gpus, .cpu_pct, .mem_pct, .gpu_pct, .gpu_hours, .tasks, .runs]' \
		job 1 3 8 7_1 slurm-7_2.out slurm-7_2.err 7 5 "${SMALL[@]}")" \
		'["1","COMPLETED",36000,4,2,25,4.6875,null,20,1,1]
["3","COMPLETED",3600,1,1,null,null,null,3,1,2]
["7_1","COMPLETED",3600,8,0,100,50,null,0,1,1]
["7_2","TIMEOUT",7200,8,0,25,75,null,0,1,1]
["7","TIMEOUT",7200,8,0,50,66.66666666666667,null,0,2,2]
["5","PENDING",0,8,4,null,null,null,0,1,1]'
}

@test "a job that is not there fails, and the others are still shown" {
	assert_fails 1 "no job '99'" job 99 "${SMALL[@]}"
	run --separate-stderr muster job 99 2 7 "${SMALL[@]}"
	assert_equal "$status" 1
	assert_has "$output" 'Job 2 (mixed): FAILED, exit code 1'
	assert_has "$output" 'Not completed: task 2.'
	assert_has "$stderr" "no job '99'"
}

@test "what a waiting job asked for is unknown where the dump has no request" {
	printf 'JobID|State|Start|Elapsed|AllocCPUS|AllocTRES\n1|PENDING|Unknown|00:00:00|0|\n' >waiting.psv
	assert_equal "$(query '.tables.jobs[] | [.cpus, .gpus, .mem_bytes]' job 1 --db waiting.psv)" '[null,null,null]'
}

@test "an id that was used twice gives two cards" {
	cat >twice.psv <<-'EOF'
		JobID|User|State|Submit|Start|End|Elapsed|AllocCPUS
		9|ann|COMPLETED|2024-01-01T00:00:00|2024-01-01T00:00:00|2024-01-01T01:00:00|01:00:00|1
		9|bob|FAILED|2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T01:00:00|01:00:00|1
	EOF
	assert_equal "$(query '[.tables.jobs[].user]' job 9 --db twice.psv)" '["ann","bob"]'
}

@test "the processes of an HTCondor cluster are an array, and stay apart in the Unity layout" {
	for process in 0 1; do
		printf '%s\n' 'ClusterId = 40' "ProcId = $process" 'Owner = "ann"' 'JobStatus = 4' 'RequestCpus = 2' \
			'QDate = 1738000000' 'JobCurrentStartDate = 1738000000' 'CompletionDate = 1738003600' \
			'RemoteWallClockTime = 3600.0' "GlobalJobId = \"ap#40.$process#1738000000\"" ''
	done >ads
	assert_equal "$(query '[.tables.jobs[] | [.id, .tasks, .cpu_hours]]' job 40 40.1 --db ads)" '[["40",2,4],["40.1",1,2]]'
	muster export --db ads --layout unity -o unity.csv
	assert_equal "$(query '.tables.totals[0] | [.jobs, .cpu_hours]' report usage --db unity.csv)" '[2,4]'
}

@test "a job of the queue gets a card" {
	unset MUSTER_NOW
	local queued
	queued=$(query '[.tables.jobs[] | select(.state == "RUNNING" and .gpus > 0)][0] | [.id, .user, .state, .gpus]' jobs --demo)
	assert_equal "$(query '.tables.jobs[] | [.id, .user, .state, .gpus]' job "$(jq -r '.[0]' <<<"$queued")" --demo)" "$queued"
}

@test "jobs lists the history for a window or a finished state, latest first" {
	muster ingest "$FIXTURES/reports/small.psv" >/dev/null
	assert_equal "$(query '[.tables.jobs[] | [.id, .cpu_pct, .mem_pct]]' jobs --state completed,timeout)" \
		'[["3",null,null],["7_2",25,75],["7_1",100,50],["1",25,4.6875]]'
	assert_equal "$(query '[.tables.jobs[] | [.id, .gpus, .gpu_type]]' jobs --all --user bob)" \
		'[["6",2,null],["2",3,"a100:2,v100:1"]]'
	assert_equal "$(query '[.tables.jobs[].id]' jobs --days-back 30 --sort -elapsed_s --limit 1)" '["1"]'
}
