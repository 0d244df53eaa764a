#!/usr/bin/env bats
# The reports that count every job, on nine runs whose sums are easily done by hand:
#
#   job   user  state      ran (2025)             CPUs  GPUs
#   1     ann   COMPLETED  01-31 20:00, 10 h      4     2 a100          waited 1 h
#   2     bob   FAILED     02-02 02:00, 2 h       6     2 a100, 1 v100  waited 2 h
#   3     ann   REQUEUED   02-03 08:00, 2 h       1     1 v100
#   3     ann   COMPLETED  02-03 11:00, 1 h       1     1 v100          waited 1 h
#   4     cy    RUNNING    02-04 00:00, 5 h       2     1 a100
#   5     cy    PENDING
#   6     bob   CANCELLED  never                        (2)             waited 3 h
#   7_1   dee   COMPLETED  02-02 00:30, 1 h       8
#   7_2   dee   TIMEOUT    02-02 01:30, 2 h       8
load ../support/common

setup_file() {
	TZ=UTC MUSTER_CONFIG=/dev/null "$MUSTER_BUILD/muster" ingest "$FIXTURES/reports/small.psv" \
		--store "$BATS_FILE_TMPDIR/store" >/dev/null
}

setup() {
	isolate
	export MUSTER_STORE=$BATS_FILE_TMPDIR/store MUSTER_NOW=2025-02-10T00:00:00Z
}

ROWS='[.tables.usage[] | [.[]][:4]]'
TOTALS='.tables.totals[0] | [.jobs, .users, .cpu_hours, .gpu_hours]'

@test "usage counts a requeued job once, a running one up to its record, and a pending one" {
	assert_equal "$(query "$ROWS, ($TOTALS)" report usage)" \
		'[["ann",2,43,23],["bob",2,12,6],["cy",2,10,5],["dee",2,24,0]]
[8,4,89,34]'
}

@test "hours that are not recorded are unknown, though a waiting job has none" {
	printf 'JobID|State|AllocCPUS\n1|COMPLETED|4\n2|PENDING|1\n' >short.psv
	assert_equal "$(query '[.tables.totals[0].cpu_hours, any(.notes[]; test("CPU hours of 1 job"))]' report usage --all --db short.psv)" '[null,true]'
}

@test "usage clips jobs at both ends of the window" {
	assert_equal "$(query "$ROWS" report usage --since 2025-02-01 --until '2025-02-02 03:00')" \
		'[["ann",1,24,12],["bob",1,6,3],["dee",2,20,0]]'
}

@test "usage splits a job over the local months that it ran in" {
	assert_equal "$(query "$ROWS, ($TOTALS)" report usage --by month --all)" \
		'[["2025-01",1,16,8],["2025-02",8,73,26]]
[8,4,89,34]'
	# In Helsinki, February begins at 22:00 UTC.
	assert_equal "$(TZ=Europe/Helsinki query "$ROWS" report usage --by month --all)" \
		'[["2025-01",1,8,4],["2025-02",8,81,30]]'
}

@test "usage gives each type of a mixed job its own GPUs" {
	assert_equal "$(query "$ROWS, ($TOTALS)" report usage --by gpu-type)" \
		'[["a100",3,58,29],["v100",2,7,5],["(no GPU)",4,24,0]]
[8,4,89,34]'
	assert_equal "$(query '[.tables.usage[] | [.user, .gpu_hours]]' report usage --gpu-type V100)" '[["ann",3],["bob",2]]'
}

@test "usage prices hours by type, and says what has no price" {
	printf 'prices:\n  currency: USD\n  cpu_hour: 0.5\n  gpu_types: {A100: 2}\n' >prices.yaml
	# Job 2 has a v100 and so no GPU price: 89 x 0.5 + (20 + 5) x 2.
	run query '.tables.totals[0].cost, .notes' report usage --config prices.yaml
	assert_has "$output" $'94.5\n["The cost leaves out 9.0 GPU hours'
	echo '  gpu_hour: 1' >>prices.yaml
	assert_equal "$(query '[.tables.usage[].cost]' report usage --by gpu-type --config prices.yaml)" '[87,8.5,12]'
	assert_equal "$(query '[.tables.usage[].cost]' report usage --by account --config prices.yaml)" '[80.5,15,12]'
}

@test "usage shares energy out over the window, and keeps unknown figures unknown" {
	cat >energy.psv <<-'EOF'
		JobID|User|State|Start|End|Elapsed|AllocCPUS|ConsumedEnergyRaw
		1|ann|COMPLETED|2025-02-01T00:00:00|2025-02-01T04:00:00|04:00:00|1|7200000
		2|bob|COMPLETED|2025-02-01T00:00:00|2025-02-01T04:00:00|04:00:00|1|
	EOF
	run query '[.tables.usage[] | [.cpu_hours, .gpu_hours, .energy_kwh, .cost]], .notes' \
		report usage --db energy.psv --since '2025-02-01 03:00'
	assert_has "$output" '[[1,null,0.5,null],[1,null,null,null]]'
	assert_has "$output" 'The energy of 1 job is not recorded'
	assert_has "$output" 'The GPU hours of 2 jobs are not recorded'
}

@test "the default window becomes all of the data if it holds no job" {
	export MUSTER_NOW=2026-01-01T00:00:00Z
	run query "($TOTALS), .notes" report usage
	assert_has "$output" '[8,4,89,34]'
	assert_has "$output" 'holds no job, so this uses all of the data'
	run query '[.tables.waittime[].jobs]' waittime --metricsfile "$FIXTURES/reports/small.psv" --min_elapsed 0
	assert_has "$output" '[2,2]'
}

@test "a named window that holds no job stays empty and says so, and a filter never widens one" {
	run query "($TOTALS), .notes" report usage --days-back 2
	assert_has "$output" '[0,0,0,0]'
	assert_has "$output" 'holds no job; the history runs from 2025-01-31 20:00 to 2025-02-04 05:00'
	run query "($TOTALS), .notes" report usage --since 2025-02-06
	assert_has "$output" '[0,0,0,0]'
	assert_has "$output" 'holds no job; the history runs from 2025-01-31 20:00 to 2025-02-04 05:00'
	assert_equal "$(query '.tables.usage, .notes' report usage --days-back 6 --user ann)" $'[]\n[]'
}

@test "outcomes puts a requeued job's hours under its final state" {
	assert_equal "$(query '[.tables.outcomes[] | [.state, .jobs, .cpu_hours, .gpu_hours, .requeued_gpu_hours]],
		[.tables.time_limits[].runs], (.tables.outcomes[0] | [.asked_hours, .used_hours])' report outcomes)" \
		'[["COMPLETED",3,51,23,2],["FAILED",1,12,6,0],["RUNNING",1,10,5,0],["TIMEOUT",1,16,0,0],["CANCELLED",1,0,0,0],["PENDING",1,0,0,0]]
[0,0,2,0,3,0,0,0,0,1]
[30,14]'
}

@test "utilization follows GPUs held and waited for, hour by hour" {
	# A window of 4 hours, from the middle of job 2's wait.
	assert_equal "$(query '[.tables.utilization[] | [.gpu_type, .gpu_hours, .held, .peak_held, .waiting, .used]],
		[.tables.timeline[] | select(.gpu_type == "a100") | [.held, .waiting]],
		[.tables.week[] | select(.held > 0) | [.weekday, .hour, .held]]' \
		report utilization --since '2025-02-02 01:00' --until '2025-02-02 05:00')" \
		'[["a100",4,1,2,0.5,null],["v100",2,0.5,1,0.25,null]]
[[0,2],[2,0],[2,0],[0,0]]
[["Sun",2,3],["Sun",3,3]]'
	# Local hours begin on the half hour of UTC here. Waits: 2 x 1 + 3 x 2 + 1 x 1 + 2 x 3, in the 82
	# hours on record, and 4 x 4 for the pending job, until the last time on record.
	assert_equal "$(TZ=Asia/Kolkata query '.tables.utilization | [(map(.gpu_hours) | add), (map(.waiting) | add * 82 | round)]' \
		report utilization --since 2025-01-30 --until 2025-02-09)" '[34,31]'
}

@test "what the other reports leave out squares them with usage" {
	assert_equal "$(query '[.tables.groups[], .tables.left_out[]] | [(map(.cpu_hours) | add), (map(.gpu_hours) | add)]' \
		report groups --all)" '[89,34]'
}

@test "an account with a quote is data, and an unknown one gets suggestions" {
	assert_equal "$(query '[.tables.gpu[] | [.user, .gpu_hours, .wasted_gpu_hours]]' pi_report --account="o'neil")" '[["cy",5,null]]'
	assert_fails 1 "no account 'boi'; did you mean 'bio'" report pi --account boi
	assert_fails 1 "no account 'x' OR ''=''" report pi --account "x' OR ''='"
	assert_fails 2 '--account' report pi
}

@test "an impossible date or number names the option" {
	assert_fails 2 '--since' report waittime --since 2025-02-30
	assert_fails 2 '--min-elapsed' report groups --min_elapsed soon
	assert_fails 2 '--top-pct' report memory --top-pct 101
}

@test "a header without rows is an empty report, and a request that is not recorded is unknown" {
	echo 'JobID|State|Start|Elapsed' >few.psv
	assert_equal "$(query '.tables.totals[0].jobs' report usage --db few.psv)" 0
	echo '7|CANCELLED|None|00:00:00' >>few.psv
	assert_equal "$(query '.tables.jobs[0] | [.id, .gpus, .cpus]' jobs --all --db few.psv)" '["7",null,null]'
}
