#!/usr/bin/env bats
# Files as editors, spreadsheets and interrupted copies leave them.
# shellcheck disable=SC2154
load ../support/common

setup() {
	isolate
	TEN_HOURS='2026-12-01T01:00:00|2026-12-01T11:00:00'
}

# rows FILE COLUMNS: as a line of JSON.
rows() { query '[.tables[][] | [.[]]]' sql --all --db "$1" "SELECT $2 FROM jobs ORDER BY id"; }

@test "rows without their empty last fields are read, and never joined into a name" {
	printf '%s\n' 'JobID|User|State|NCPUS|Elapsed|Partition' '1|ann|COMPLETED|2|01:00:00|cpu' \
		'2|ann|COMPLETED|2|01:00:00' '3|bob|COMPLETED|4|01:00:00' >short.psv
	assert_equal "$(rows short.psv cpus)" '[[2],[2],[4]]'
	printf '%s\n' 'JobID|JobName|NCPUS|Comment|MaxRSS' '1|a|2' '1.batch|batch|2||1K' '2|b|4' '' '3|two' 'lines|8' '4|d|1' >named.psv
	assert_equal "$(rows named.psv name,cpus,mem_used_bytes)" '[["a",2,1024],["b",4,null],["two\nlines",8,null],["d",1,null]]'
	printf '%s\n' 'id,source_id,cpus,elapsed_s,user,qos' 1,1,2,60 2,2,4,60,ann >short.csv
	assert_equal "$(rows short.csv cpus)" '[[2],[4]]'
}

@test "a file that is cut anywhere in its last line gives no wrong hours" {
	local tres=cpu=4,gres/gpu=2,node=1
	printf '%s\n' 'JobID|State|Start|End|AllocTRES|ElapsedRaw' "1|COMPLETED|$TEN_HOURS|$tres|36000" "2|COMPLETED|$TEN_HOURS|$tres|36000" >a.psv
	printf '%s\n' 'JobID|State|Elapsed|AllocTRES' "1|COMPLETED|10:00:00|$tres" "2|COMPLETED|10:00:00|$tres" >b.psv
	printf '%s\n' 'JobID|AllocTRES|Elapsed' "1|$tres|10:00:00" "2|$tres|10:00:00" >c.psv
	for cut in a:4:'[[20],[20]]' a:9:'[[20]]' b:8:'[[20]]' b:12:'[[20]]' c:2:'[[20]]' c:4:'[[20]]'; do
		IFS=: read -r file bytes hours <<<"$cut"
		head -c "-$bytes" "$file.psv" >cut.psv
		assert_equal "$cut $(rows cut.psv gpu_hours 2>notes)" "$cut $hours"
		assert_has "$(<notes)" 'cut short'
	done
	head -c -1 b.psv >whole.psv
	assert_equal "$(rows whole.psv gpu_hours 2>notes)$(<notes)" '[[20],[20]]'
}

@test "durations that a spreadsheet saved as days, or as hours and minutes, keep their length" {
	for durations in '10:00|12:00|09:00' '0.416666667|0.5|0.375' '0,42|0,5|0,375' '10:00 AM|12:00 PM|9:00 AM'; do
		printf '%s\n' 'JobID|Start|End|Elapsed|Timelimit|TotalCPU' "1|$TEN_HOURS|$durations" >saved.psv
		assert_equal "$durations $(rows saved.psv elapsed_s,time_limit_s,cpu_time_s)" "$durations [[36000,43200,32400]]"
	done
	printf '%s\n' 'JobID,Elapsed' 1,0.25 2,1.5 >days.csv
	assert_equal "$(rows days.csv elapsed_s)" '[[21600],[129600]]'
	printf '%s\n' 'JobID,Elapsed' 1,10:00 >doubt.csv
	assert_has "$(rows doubt.csv elapsed_s 2>&1)" 'may have meant hours and minutes'
}

@test "an elapsed time that contradicts the start and end is told, and shortens no advice" {
	printf '%s\n' 'JobID|State|Start|End|ElapsedRaw|Timelimit' "1|COMPLETED|$TEN_HOURS|3600|12:00:00" >odd.psv
	assert_has "$(rows odd.psv elapsed_s 2>&1)" 'job 1 has 1h against 10h'
	assert_equal "$(query .tables.advice job 1 --db odd.psv 2>/dev/null)" '[]'
}

@test "a file of another kind is told so, and not that it lacks --fields" {
	for text in '04/01/2026 00:00:07;E;12.server;user=ann' '"JOB_FINISH" "10.1" 1700000000' '| a | table |' 'name,price' 'Dear all,'; do
		echo "$text" >other
		run -1 muster report usage --all --db other
		assert_has "$output" 'muster '
		[[ $output != *--fields* ]] || fail "$output"
	done
}

@test "thousands separators and a row of totals change nothing in EAR and architecture files" {
	local header='NODENAME;JOBID;STEPID;TIME_SEC;MEM_GBS;CPU-GFLOPS;DC_NODE_POWER_W' kinds='NAME;NCORES;CPU_FREQ_GHZ;NDPS;N_MEM_CHANNELS;MEM_FREQ_MHZ'
	printf '%s\n' "$header" 'n1;900001;0;3600;0.5;1234.5;1250' >clean.csv
	printf '%s\n' "$header" 'n1;900,001;0;3,600;0.5;1,234.5;1,250' 'Total;;;3,600;0.5;1,234.5;1,250' >commas.csv
	printf '%s\n' "$header" 'n1;900.001;0;3.600;0,5;1.234,5;1.250' 'Summe;;;3.600' >points.csv
	printf '%s\n' "$kinds" 'Big;1024;2.6;16;16;3200' >clean.arch
	printf '%s\n' "$kinds" 'Big;1,024;2.6;16;16;3,200' 'Total;1,024;;;;' >commas.arch
	printf '%s\n' "$kinds" 'Big;1.024;2,600;16;16;3.200' 'Summe;1.024' >points.arch
	clean=$(query '.tables.jobs' plot -c clean.csv --arch-file clean.arch)
	assert_has "$clean" '1.25'
	for kind in commas points; do
		assert_equal "$(query '.tables.jobs' plot -c $kind.csv --arch-file $kind.arch 2>notes)" "$clean"
		assert_lacks "$(<notes)" 'left out'
	done
}

@test "a CSV or an ad that may be cut in its last value says so" {
	printf '%s\n' id,start_time,end_time,gpus,elapsed_s {1,2}",${TEN_HOURS/|/,},2,36000" | head -c -3 >cut.csv
	assert_equal "$(rows cut.csv gpu_hours 2>notes)" '[[20]]'
	assert_has "$(<notes)" 'line 3: the file is cut short'
	head -c -2 "$FIXTURES/history/unity.csv" >unity.csv
	head -c -2 "$FIXTURES/determined/allocations.csv" >allocations.csv
	printf 'ClusterId = 1\nProcId = 0\nJobStatus = 4\nRemoteWallClockTime = 72' >ads
	for file in unity.csv allocations.csv ads; do
		assert_has "$file $(rows $file id 2>&1)" 'If the file was cut short'
	done
}

@test "whole numbers that gained a .0 or points between their thousands stay as they were" {
	printf '%s\n' 'JobID;User;ConsumedEnergyRaw;MaxRSS' '101.0;ann;234.567;' '101.0;;;1K' >frame.csv
	assert_equal "$(rows frame.csv id,energy_j::INTEGER,mem_used_bytes)" '[["101",234567,1024]]'
	printf '%s\n' allocation_id,experiment_id,slots 40.a.1,40.0,1.0 >allocations.csv
	assert_equal "$(rows allocations.csv name 2>/dev/null)" '[["experiment 40"]]'
	printf '%s\n' id,source_id 117_5,122.0 40.0,40.0 >export.csv
	assert_equal "$(rows export.csv source_id)" '[["122"],["40.0"]]'
}

@test "the parts of a heterogeneous job are found in a dump without raw ids" {
	printf '%s\n' 'JobID|State' '7+0|COMPLETED' '7+1|COMPLETED' '8|COMPLETED' >parts.psv
	assert_equal "$(query '[.tables.jobs[].id]' job 7+1 --db parts.psv) $(query '[.tables.jobs[].id]' job 7 --db parts.psv)" '["7+1"] ["7+0","7+1"]'
}
