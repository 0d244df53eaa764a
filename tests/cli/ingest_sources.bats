#!/usr/bin/env bats
# Every kind of history file, and the feeds that have only a stand-in here.
# shellcheck disable=SC2154,SC2030,SC2031
load ../support/common
load ../support/history
load ../support/determined
load ../support/spur

setup() {
	isolate
	HISTORY=$FIXTURES/history
}

teardown_file() { determined_stop; }

# Worked out by hand from sacct.psv: 8 + 2 + 1 + 4 CPU hours, and 4 + 2 + 1 GPU hours.
SACCT_TOTALS='[4,15,7]'

@test "every public history gives the expected totals" {
	need_public_samples
	local file jobs cpu gpu fields checked=0
	fields=$(awk -F'\t' '/noheader.psv/ { sub(/.* -o /, "", $7); print $7 }' "$PUBLIC_SAMPLES/SOURCES.tsv")
	while IFS=';' read -r file jobs cpu gpu _; do
		if ((jobs == 0)); then
			assert_fails 1 'only steps' ingest "$PUBLIC_SAMPLES/$file"
		else
			assert_equal "$(totals --db "$PUBLIC_SAMPLES/$file" --fields "$fields")" "$(jq -cn "[$jobs, $cpu, ${gpu:-null}] | map(if . then . + 0 else . end)")"
		fi
		checked=$((checked + 1))
	done < <(grep ^sacct/ "$PUBLIC_SAMPLES/EXPECTED.tsv" | tr '\t' ';')
	assert_equal "$checked" 8
	assert_has "$(query '.notes[]' ingest "$PUBLIC_SAMPLES/sacct/mila-23.11.5.json")" runaway
	assert_fails 1 "HTCondor's slots" ingest "$PUBLIC_SAMPLES/htcondor/ospool-status.long"
}

@test "several files, gzipped, in UTF-16 or on standard input, count once" {
	{ head -n 3 "$HISTORY/sacct.psv" | gzip && tail -n +4 "$HISTORY/sacct.psv" | gzip; } >joined.gz
	sed 's/$/\r/' "$HISTORY/sacct.psv" | iconv -f UTF-8 -t UTF-16 >windows.txt
	assert_equal "$(query '[.tables.sources[] | [.runs, .added, .updated]]' ingest joined.gz windows.txt - <"$HISTORY/sacct.psv")" \
		'[[5,5,0],[5,0,0],[5,0,0]]'
	assert_equal "$(totals)" "$SACCT_TOTALS"
	assert_equal "$(rows "SELECT name, cpu_pct, mem_pct, gpu_peak_pct, gpu_mem_pct, gpu_source FROM runs WHERE id = '101'")" \
		'train é,75,25,90,12.5,sacct'
}

@test "an export comes back whole, in every format" {
	local format everything='SELECT md5(string_agg(r::VARCHAR ORDER BY submit_time)) FROM runs r' expected
	muster ingest "$HISTORY/sacct.psv"
	expected=$(rows "$everything")
	for format in csv json jsonl parquet duckdb; do
		muster export --all -o "jobs.$format"
		assert_equal "$format $(rows "$everything" --db "jobs.$format")" "$format $expected"
	done
	gzip jobs.parquet
	assert_equal "$(query '[.tables.sources[].added]' ingest jobs.parquet.gz jobs.duckdb jobs.csv --store copy)" '[5,0,0]'
}

@test "names that an export guards against spreadsheets come back as they were" {
	local layout
	printf 'JobID|JobName|Elapsed\n1|=1+1|01:00\n2|@x|01:00\n3|%s|01:00\n' "'quoted" >named.psv
	for layout in muster unity; do
		muster export --all --db named.psv --layout "$layout" -o "$layout.csv"
		assert_equal "$(query '[.tables[][].name]' sql 'SELECT name FROM runs ORDER BY id' --all --db "$layout.csv")" "[\"=1+1\",\"@x\",\"'quoted\"]"
	done
}

@test "the Unity layout reads the same from CSV, Parquet and DuckDB, in place or stored" {
	local file sql="SELECT id, array_task, kind, application, constraints, preempted, start_time, time_limit_s, nodes, mem_bytes,
		gpus, gpu_type, gpu_types[2].count, round(cpu_pct), round(gpu_mem_used_bytes / 1e9), gpu_pct FROM runs ORDER BY id"
	local expected='1,,batch,,vram23,false,2025-08-21T13:31:00Z,14400,2,8589934592,3,a100,2,25,101,50.5'
	expected+=' 2,7,interactive,bc_jupyter,,true,2025-08-22T13:00:00Z,3600,1,1073741824,1,m40,,,0,0'
	expected+=' 3,,batch,,,false,2025-08-23T13:00:00Z,3600,1,1073741824,0,,,100,,'
	cp "$HISTORY"/unity* .
	chmod a-w unity*
	for file in unity.csv unity-map.parquet unity-list.duckdb; do
		assert_equal "$file $(rows "$sql" --db "$file" --timezone America/New_York)" "$file $expected"
	done
	cmp unity-list.duckdb "$HISTORY/unity-list.duckdb"
	assert_equal "$(TZ=America/New_York added unity-list.duckdb)" '[3,0]'
	assert_equal "$(rows "$sql")" "$expected"
	assert_equal "$(query '.tables.totals[0].gpu_hours' report usage --db unity-list.duckdb --since '2025-08-21 10:31' --until 2025-08-22)" 3
}

@test "HTCondor's ads give use and outcome, and what they lack stays unknown" {
	assert_equal "$(rows 'SELECT id, state, exit_code, end_time, cpu_hours, gpu_hours, cpu_pct, mem_pct, gpu_pct, node_list FROM runs ORDER BY id' --db "$HISTORY/condor.long")" \
		'40.0,CANCELLED,,,,,,,, 41.2,FAILED,3,2025-01-06T10:01:00Z,8,4,50,25,50,gpu01'
	echo '[{"ClusterId": 7, "JobStatus": 4, "ExitBySignal": true, "ExitSignal": 9, "RemoteWallClockTime": 1800.0, "RequestCpus": 2}, {"Owner": "x"}]' >ads.json
	assert_equal "$(query '.tables.sources[0] | [.added, .rejected]' ingest ads.json)" '[1,1]'
	assert_equal "$(rows 'SELECT state, exit_signal, cpu_hours FROM runs')" FAILED,9,1
}

@test "Determined's allocations, saved or live, give the hours of its own report" {
	local by_user='[.tables.usage[] | [.user, (.gpu_hours * 100 | round / 100)]] | sort'
	local expected='[["heron",16],["lynx",9.67],["marten",5.5],["otter",30]]'
	export MUSTER_NOW=2025-03-20T12:00:00Z
	assert_equal "$(query "$by_user" report usage --since 06:00 --db "$FIXTURES/determined/allocations.csv")" "$expected"
	cat >routes.py <<-PYTHON
		def add_routes(routes):
		    text = open("$FIXTURES/determined/allocations.csv").read()
		    routes.append(("GET", "/resources/allocation/allocations-csv", lambda request: (200, text)))
	PYTHON
	determined_start "$PWD/routes.py"
	determined_login
	assert_equal "$(query "$by_user" report usage --since 06:00 --scheduler determined)" "$expected"
	assert_equal "$(added --scheduler determined --since 06:00)" '[12,0]'
	assert_has "$(<"$DETERMINED/requests.jsonl")" 2025-03-20T06:00:00Z
	assert_equal "$(query "$by_user" report usage --since 06:00)" "$expected"
}

@test "Determined's CSV without pools takes them from the experiments, and guesses no other GPUs" {
	export MUSTER_NOW=2025-03-20T12:00:00Z
	{
		echo allocation_id,task_type,username,experiment_id,slots,start_time,end_time
		printf '%s,2025-03-20T08:00:00Z,2025-03-20T09:00:00Z\n' 1.a.1,TRIAL,ann,1,2 2.a.1,TRIAL,ann,2,1 c.1,COMMAND,ann,,1
	} >old.csv
	assert_equal "$(rows 'SELECT count(*), count(gpus) FROM runs' --db old.csv)" 3,0
	cat >routes.py <<-PYTHON
		def add_routes(routes):
		    text = open("$PWD/old.csv").read()
		    experiments = {"experiments": [{"id": 1, "resourcePool": "gpu"}, {"id": 2, "resourcePool": "cpu"}]}
		    routes.append(("GET", "/resources/allocation/allocations-csv", lambda request: (200, text)))
		    routes.append(("GET", "/api/v1/experiments", lambda request: (200, experiments)))
	PYTHON
	determined_start "$PWD/routes.py"
	determined_login
	muster ingest --scheduler determined --since 06:00
	assert_equal "$(rows 'SELECT id, gpus, cpus FROM runs ORDER BY id')" '1.a.1,2, 2.a.1,0,1 c.1,,'
}

@test "a newer Spur gives GPUs, CPUs and single jobs, and a name makes no row" {
	spur_stand_ins 0.11
	stand_in sacct <<-'SCRIPT'
		case $* in
		*--limit\ 1\ *) echo 'JobID|NCPUS|ReqGPUS' ;;
		*JobID,NCPUS) echo '9|1' ;;
		*JobID,JobName) printf '%s\n' '105|a|b' '106|eve|x|gpu|COMPLETED|1|0:0|2026-09-10T07:00:00|2026-09-10T08:00:00|2026-09-10T10:00:00|1|8' ;;
		*) echo "105|marten|speech|gpu|COMPLETED|1|0:0|2026-09-10T07:00:00|2026-09-10T08:00:00|2026-09-10T10:00:00$([[ $* != *NCPUS* ]] || echo '|16')|4" ;;
		esac
	SCRIPT
	export MUSTER_NOW=2026-09-11T08:00:00Z
	assert_has "$(muster job 105 --scheduler spur)" marten
	muster ingest --scheduler spur --since 2026-09-09
	assert_equal "$(rows 'SELECT id, name, cpus, gpus, elapsed_s FROM runs')" '105,a|b,16,4,7200'
	# A running job with 8 CPUs for each task, whose NCPUS is 1, shows that it counts tasks.
	echo '9|8' >"$SPUR_OWN/squeue-task-cpus.txt"
	muster ingest --scheduler spur --since 2026-09-09 --store other
	assert_equal "$(rows 'SELECT cpus, gpus FROM runs' --store other)" ,4
}

@test "Spur gives what it has, says what it lacks, and a job that ran gets its end" {
	spur_stand_ins 0.8
	stand_in sacct <<-'SCRIPT'
		[[ $5 < 2026-09-10T08:00:01 && $7 > 2026-09-10T08:00:00 ]] || exit 0
		printf '%-20s %-64s %-64s %-64s %-16s %-10s %-10s %-19s %-19s %s\n' \
			105 marten speech gpu "$STATE" 2 0:0 2026-09-10T08:00:00 "$END" 'lr=3e-4 | warm'
	SCRIPT
	run -0 env TZ=Asia/Tokyo MUSTER_NOW=2026-09-11T08:00:00Z STATE=RUNNING END=Unknown muster ingest --scheduler spur --since 2026-09-09
	assert_has "$output" 'records no GPUs'
	assert_equal "$(rows 'SELECT name, nodes, gpus, elapsed_s FROM runs')" 'lr=3e-4 | warm,2,,86400'
	assert_equal "$(MUSTER_NOW=2026-09-13T00:00:00Z STATE=COMPLETED END=2026-09-12T08:00:00 added --scheduler spur)" '[0,1]'
	assert_equal "$(rows 'SELECT scheduler, state, elapsed_s FROM runs')" spur,COMPLETED,172800
}

@test "a job's name is not taken for a heading, nor a row of totals for a job" {
	printf 'JobID|JobName|NCPUS|Elapsed\n1|status|2|01:00:00\n2|source_id|2|01:00:00\n' >named.psv
	assert_equal "$(totals --db named.psv)" '[2,4,null]'
	printf 'allocation_id,slots\n40.a.1,2\nTotal,2\n' >summed.csv
	assert_equal "$(query '.tables.sources[0] | [.added, .rejected]' ingest summed.csv)" '[1,1]'
}

@test "sizes and durations that a spreadsheet has rewritten read as before" {
	printf '%s\n' 'JobID;NCPUS;Elapsed;TotalCPU;ReqMem;MaxRSS' '1;1;12:10:00 AM;05:00,000;1,5G;' \
		'1.batch;1;12:10:00 AM;05:00,000;;0,75G' '2;1;1:00:00 PM;;;' >sheet.csv
	assert_equal "$(rows 'SELECT elapsed_s, cpu_pct, mem_pct FROM runs ORDER BY id' --db sheet.csv)" '600,50,50 46800,,'
}

@test "an ambiguous date stops the file, and names the option that settles it" {
	printf 'JobID;Start;NCPUS;ElapsedRaw\n1;01/02/2025 08:00;2;3600\n' >sheet.csv
	assert_fails 1 "sheet.csv: line 2: '01/02/2025 08:00' may have the day or the month first; say which with --date-order" ingest sheet.csv
	assert_equal "$(rows 'SELECT start_time FROM runs' --db sheet.csv --date-order mdy --timezone +02:00)" 2025-01-02T06:00:00Z
	echo '2;13/02/2025 08:00;2;3600' >>sheet.csv
	assert_equal "$(rows 'SELECT min(start_time) FROM runs' --db sheet.csv)" 2025-02-01T08:00:00Z
}

@test "bad rows are reported and kept; --strict stores nothing" {
	printf 'JobID|NCPUS|Elapsed\n1|2|01:00:00\n2|two|01:00:00\n3\n' >rough.psv
	assert_fails 1 "rough.psv: line 3: invalid NCPUS 'two'" ingest --strict "$HISTORY/sacct.psv" rough.psv --store s
	assert_fails 1 'no history' ingest --status --store s
	run -0 --separate-stderr muster ingest rough.psv --store s
	assert_has "$stderr" 'rough.psv: left out 2 rows that cannot be read, kept in s/rejects/'
	assert_has "$stderr" 'line 4: 1 field where the header has 3'
	assert_equal "$(grep -v '^#' s/rejects/* | paste -sd ' ')" '2|two|01:00:00 3'
	assert_equal "$(stat -c %a s s/rejects/* s/data/* | paste -sd ' ')" '700 600 600 600'
	assert_equal "$(totals --store s)" '[1,2,null]'
}

@test "a file of another kind, or beyond a limit, is refused by name" {
	refused() { assert_fails 1 "x: $1" ingest x; }
	: >x && refused 'it is empty'
	printf 'PK\3\4rest' >x && refused 'it is a ZIP archive'
	printf '<html>' >x && refused 'it is XML or HTML'
	printf '1|2|3\n' >x && refused 'it has no header with a JobID; for a dump of sacct -n, name its columns with --fields'
	printf 'JobID|NCPUS\nx|y\n' >x && refused "no row can be read; line 2: invalid JobID 'x'"
	printf '{"jobs": [{"job_id": 1, "job_state": "RUNNING"}]}' >x && refused 'it is the JSON of squeue'
	printf '{"jobs": %s' "$(printf '[%.0s' {1..100})" >x && refused 'line 1 is nested deeper than the limit of 64'
	gzip <"$HISTORY/sacct.psv" | head -c 300 >x && refused 'its gzip data is cut short'
	printf '%1000000s\n' '' | gzip >blanks.gz
	# shellcheck disable=SC2046
	{ echo '{"jobs": [' | gzip && cat $(printf 'blanks.gz %.0s' {1..80}); } >x && refused 'it unpacks to more than the limit'

	run -1 muster ingest x "$HISTORY/sacct.psv"
	assert_has "$output" 'Not stored: x: it unpacks'
	assert_equal "$(totals)" "$SACCT_TOTALS"
}
