#!/usr/bin/env bats
# Periods, groups, prices and the time that a history covers. The runs are those of report_usage.bats,
# unless a test makes its own.
load ../support/common
load ../support/jobs

SMALL=(--db "$FIXTURES/reports/small.psv")

setup() {
	isolate
	export MUSTER_NOW=2025-02-10T00:00:00Z
}

window() { muster report usage "${SMALL[@]}" "$@" 2>/dev/null | grep -oE -m1 '^[^(]*' | grep -oE '[0-9-]{10} [0-9:]{5}' | paste -sd '|'; }

@test "periods have names, in local time" {
	export TZ=Europe/Oslo
	assert_equal "$(window --period 2024-Q4)" '2024-10-01 00:00|2025-01-01 00:00'
	assert_equal "$(window --period 'last month')" '2025-01-01 00:00|2025-02-01 00:00'
	assert_equal "$(window --period 'This Quarter')" '2025-01-01 00:00|2025-04-01 00:00'
	assert_equal "$(window --period last-quarter)" '2024-10-01 00:00|2025-01-01 00:00'
	assert_equal "$(window --period 2025-W01)" '2024-12-30 00:00|2025-01-06 00:00'
	assert_equal "$(window --period 'Nov 2024')" '2024-11-01 00:00|2024-12-01 00:00'
	assert_equal "$(window --period 2024)" '2024-01-01 00:00|2025-01-01 00:00'
	assert_equal "$(window --since 'last week' --until 'this week')" '2025-02-03 00:00|2025-02-10 00:00'
	assert_equal "$(window --since 2024-11 --until 2025-Q1)" '2024-11-01 00:00|2025-01-01 00:00'
	assert_equal "$(window --since 2024-Q4 --until 2024-Q4)" '2024-10-01 00:00|2025-01-01 00:00'
	assert_fails 2 '--period takes' report usage --period 2025-Q5
	assert_fails 2 '--period takes' report usage --period 2025-W53
	assert_fails 2 '--period cannot go with' report usage --period 2025 --days-back 3
}

@test "usage groups by two keys, by node and by period" {
	local rows='[.tables.usage[] | [.[]][:5]]' totals='.tables.totals[0] | [.jobs, .cpu_hours, .gpu_hours]' by
	assert_equal "$(query "$rows" report usage "${SMALL[@]}" --by account,user)" \
		'[["bio","ann",2,43,23],["bio","bob",2,12,6],["o'\''neil","cy",2,10,5],["geo","dee",2,24,0]]'
	# Job 2 is spread over g1 and g2.
	assert_equal "$(query '[.tables.usage[] | [.node, .jobs, .cpu_hours, .gpu_hours]]' report usage "${SMALL[@]}" --by node)" \
		'[["g1",3,56,28],["g2",2,9,6],["c1",2,24,0],["(no node)",2,0,0]]'
	assert_equal "$(query "$rows" report usage "${SMALL[@]}" --by day,user -u ann)" \
		'[["2025-01-31","ann",1,16,8],["2025-02-01","ann",1,24,12],["2025-02-03","ann",1,3,3]]'
	assert_equal "$(query '[.tables.usage[] | [.week, .gpu_hours]]' report usage "${SMALL[@]}" --by week)" '[["2025-W05",26],["2025-W06",8]]'
	for by in quarter year,cluster node,gpu-type gpu-type,day node,week; do
		assert_equal "$by $(query "($totals), ([.tables.usage[].gpu_hours] | add)" report usage "${SMALL[@]}" --by "$by" | paste -sd ' ')" "$by [8,89,34] 34"
	done
	assert_fails 2 'only one of day' report usage --by day,month
	assert_fails 2 "did you mean 'account'" report usage --by acount
}

@test "a report over several clusters names them" {
	job_rows '1 ann bio 2025-02-01T00:00 2 1' >a.psv
	job_rows '1 bob bio 2025-02-01T00:00 3 1' >b.psv
	muster ingest a.psv --cluster north
	muster ingest b.psv --cluster south
	assert_has "$(muster report usage)" 'clusters north, south'
	assert_equal "$(query '[.tables.usage[] | [.cluster, .gpu_hours]]' report usage --by cluster)" '[["south",3],["north",2]]'
}

@test "a price changes on its date, even in the middle of a job, and every report agrees" {
	cat >prices.yaml <<-'EOF'
		prices:
		  gpu_hour: 1
		  gpu_types: {a100: 2}
		  changes:
		    - {from: 2025-02-03, gpu_hour: 10}
		    - {from: 2025-02-01, gpu_types: {A100: 3}}
	EOF
	export MUSTER_CONFIG=prices.yaml
	# a100: 8 x 2 + (12 + 4 + 5) x 3. v100: 2 x 1 + 3 x 10.
	assert_equal "$(query '[.tables.usage[].cost]' report usage "${SMALL[@]}" --by gpu-type)" '[79,32,0]'
	assert_equal "$(query '[.tables.usage[].cost]' report usage "${SMALL[@]}" --by month)" '[16,95]'
	assert_equal "$(query '[.tables.outcomes[].cost] | add' report outcomes "${SMALL[@]}")" 111
	assert_equal "$(query '[.tables.utilization[].cost | values]' report utilization "${SMALL[@]}")" '[79,32]'
	assert_equal "$(query '[.tables.groups[].cost] | add' report groups "${SMALL[@]}" --all-states)" 111
	assert_equal "$(query '[.tables.efficiency[].cost] | add' report efficiency "${SMALL[@]}" --all-states)" 111
	echo '    - {gpu_hour: 3}' >>prices.yaml
	assert_fails 1 "needs 'from' with a date" report usage "${SMALL[@]}"
}

@test "means cover only recorded time, and the title says which" {
	job_rows '1 ann bio 2025-02-03T00:00 48 4' >jobs.psv
	assert_equal "$(query '[.tables.utilization[0].held, (.tables.timeline | length)]' report utilization --db jobs.psv --period 2025)" '[4,48]'
	assert_has "$(muster report utilization --db jobs.psv --period 2025)" 'the records cover 2025-02-03 00:00 to 2025-02-05 00:00'
}

@test "a gap is told, is blank in the timeline, and is in no mean" {
	job_rows '1 ann bio 2025-01-01T00:00 24 4' '2 ann bio 2025-01-21T00:00 24 2' >jobs.psv
	muster ingest jobs.psv
	run query '.tables.utilization[0].held, ([.tables.timeline[].held] | [length, .[0], .[1], .[-1]]), .notes' report utilization
	assert_has "$output" $'3\n[21,4,null,2]'
	assert_has "$output" 'a gap, of which nothing is known: 2025-01-02 00:00 to 2025-01-21 00:00'
}

@test "a record that lost its end counts up to its limit, and the rest is shown apart" {
	LIMIT=10:00:00 job_rows '1 ann bio 2025-01-01T00:00 240 2' >jobs.psv
	local parts='.tables.totals[0] | [.gpu_hours, .overrun_gpu_hours, .cpu_hours, .overrun_cpu_hours]'
	muster ingest jobs.psv
	assert_equal "$(query "$parts" report usage --all)" '[20,460,10,230]'
	assert_equal "$(query "$parts" report usage --period 2025-01-05)" '[0,48,0,24]'
	assert_equal "$(query '.tables.groups[0].gpu_hours' report groups --all)" 20
	assert_has "$(query '.tables.utilization[0].gpu_hours, .notes' report utilization --all)" $'20\n["1 record ran far past'
	assert_equal "$(muster sql 'SELECT elapsed_s // 3600 FROM jobs' --csv | tail -1 | tr -d '\r')" 240
}

@test "a waiting job waits only until it was last seen" {
	cat >stale.psv <<-'EOF'
		JobID|User|State|Submit|Start|End|Elapsed|ReqTRES|AllocTRES
		1|old|PENDING|2025-01-01T00:00:00|Unknown|Unknown|00:00:00|gres/gpu=4|
		2|old|COMPLETED|2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T06:00:00|06:00:00|gres/gpu=1|gres/gpu=1
	EOF
	job_rows '3 ann bio 2025-01-02T00:00 24 1' >later.psv
	muster ingest stale.psv later.psv
	# 4 GPUs for 6 of the 48 hours.
	assert_equal "$(query '[.tables.utilization[].waiting] | add' report utilization --all)" 0.5
	assert_equal "$(query '.tables.totals[0].jobs' report usage --period 2025-01-02)" 1
	assert_lacks "$(muster who --at 2025-01-02T12:00)" old
}

@test "a report says that rows of its window were rejected, until the file is mended" {
	job_rows '1 ann bio 2025-02-01T00:00 2 1' '2 ann bio 2025-02-01T00:00 2 1' '3 ann bio 2025-02-01T00:00 2 1' >good.psv
	sed '$s/2025-02-01T00:00:00/soon/' good.psv >jobs.psv
	muster ingest jobs.psv
	assert_has "$(query .notes report usage)" 'Ingest rejected 1 row'
	assert_lacks "$(query .notes report usage --period 2024)" rejected
	cp good.psv jobs.psv
	muster ingest jobs.psv
	assert_lacks "$(query .notes report usage)" rejected
}

@test "capacity comes from the nodes, and what is not recorded stays unknown" {
	local row='.tables.utilization[0] | [.held, .capacity, .held_pct, .down, .idle]'
	job_rows '1 ann bio 2025-02-01T00:00 10 2' >jobs.psv
	assert_equal "$(query "$row" report utilization --db jobs.psv)" '[2,null,null,null,null]'
	echo 'node_shapes: {"n[1-2]": {gpus: 4, gpu_type: a100}}' >nodes.yaml
	assert_equal "$(query "$row" report utilization --db jobs.psv --config nodes.yaml)" '[2,8,25,null,null]'
	echo 'node_shapes: {n1: {gpus: 1, gpu_type: a100}}' >nodes.yaml
	assert_equal "$(query "$row" report utilization --db jobs.psv --config nodes.yaml)" '[2,null,null,null,null]'
}

@test "waits are split into held, at a cap and no room" {
	# ann's job 2 waits 4 h beside free GPUs, until her job 1 ends. bob's job 4 is held for 1 h, and
	# then waits 2 h for cy's job 3, which has all 8.
	cat >jobs.psv <<-'EOF'
		JobID|User|Account|State|Submit|Eligible|Start|End|AllocTRES
		1|ann|a|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T04:00:00|gres/gpu=2,gres/gpu:a100=2
		2|ann|a|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T04:00:00|2025-02-01T05:00:00|gres/gpu=2,gres/gpu:a100=2
		3|cy|c|COMPLETED|2025-02-02T00:00:00|2025-02-02T00:00:00|2025-02-02T00:00:00|2025-02-02T03:00:00|gres/gpu=8,gres/gpu:a100=8
		4|bob|b|COMPLETED|2025-02-02T00:00:00|2025-02-02T01:00:00|2025-02-02T03:00:00|2025-02-02T04:00:00|gres/gpu=1,gres/gpu:a100=1
	EOF
	local causes='[.tables.causes[] | [.account, .waited_h, .held_h, .at_cap_h, .no_room_h, .other_h]]'
	assert_equal "$(query "$causes" report waittime --db jobs.psv --by account)" '[["a",4,0,4,0,0],["b",3,1,0,2,0]]'
	assert_equal "$(query "$causes" report waittime --db jobs.psv --by account -A b)" '[["b",3,1,0,2,0]]'
	assert_equal "$(query '[.tables.trend[] | select(.median_h > 0) | [.time, .median_h]]' report waittime --db jobs.psv)" \
		'[["2025-02-01T04:00:00Z",4],["2025-02-02T03:00:00Z",3]]'
}

@test "the node on which everybody's jobs fail is found, and not the one with the careless user" {
	local id=0 run user
	{
		echo 'JobID|User|State|Start|Elapsed|NodeList'
		for run in {1..12}; do
			for user in ann bob; do
				printf '%s|%s|%s|2025-02-01T00:00:00|00:01:00|%s\n' $((++id)) $user COMPLETED n1 $((++id)) $user COMPLETED n2 \
					$((++id)) $user "$( ((run > 8)) && echo COMPLETED || echo FAILED)" n3
			done
			printf '%s|cy|FAILED|2025-02-01T00:00:00|00:01:00|%s\n' $((++id)) n4 $((++id)) n4 $((++id)) n1
		done
	} >jobs.psv
	assert_equal "$(query '[.tables.nodes[] | select(.suspect) | [.node, .runs, .failed, .elsewhere_pct]]' report outcomes --by node --db jobs.psv)" '[["n3",24,16,0]]'
}
