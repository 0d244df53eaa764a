#!/usr/bin/env bats
# export and sql. report_usage.bats describes the fixture.
load ../support/common

setup_file() {
	TZ=UTC MUSTER_CONFIG=/dev/null "$MUSTER_BUILD/muster" ingest "$FIXTURES/reports/small.psv" \
		--store "$BATS_FILE_TMPDIR/store" >/dev/null
}

setup() {
	isolate
	export MUSTER_STORE=$BATS_FILE_TMPDIR/store MUSTER_NOW=2025-02-10T00:00:00Z
}

@test "an export reads back as the same rows, in any zone" {
	local everything='FROM jobs ORDER BY id, submit_time' expected file
	expected=$(query .tables.result sql "$everything")
	for file in jobs.csv jobs.jsonl jobs.parquet; do
		TZ=Asia/Tokyo muster export -o "$file"
		assert_equal "$(TZ=America/Denver query .tables.result sql "$everything" --db "$file")" "$expected"
	done
}

@test "text that a spreadsheet would run stays text in CSV, and reads back as it was" {
	printf 'JobID|JobName|NCPUS|Elapsed\n1|=1+1|1|01:00\n2|%s|1|01:00\n3|a-b|1|01:00\n' "'@x" >names.psv
	muster export --db names.psv --layout unity -o names.db
	muster export --db names.db --all-tables tables
	assert_equal "$(cut -d, -f4 tables/Jobs.csv | grep -cxF -e "'=1+1" -e "''@x" -e a-b)" 3
	assert_equal "$(muster export --db names.psv | grep -cF -e ",'=1+1," -e ",''@x," -e ,a-b,)" 3
	muster export --db names.psv -o names.csv
	for file in names.csv tables/Jobs.csv; do
		assert_equal "$(muster export --db "$file" --json | jq -sc 'map(.name) | sort')" "[\"'@x\",\"=1+1\",\"a-b\"]"
	done
}

@test "the Unity layout has its 29 columns in its units, and reads back to the same hours" {
	export TZ=Europe/Berlin
	run --separate-stderr muster export --layout unity --format jsonl --user bob --state failed
	assert_equal "$(jq -c '[length, .JobID, .StartTime, .Elapsed, .TimeLimit, .NodeList, .Memory, .GPUs, .GPUType, .ExitCode]' <<<"$output")" \
		'[29,2,"2025-02-02 03:00:00",7200,480,["g1","g2"],4096,3,["a100","a100","v100"],"ERROR"]'
	for file in unity.db unity.csv; do
		muster export --layout unity -o "$file"
		assert_equal "$(query '[.tables.usage[] | [.[]][:4]]' report usage --by gpu-type --dbfile "$file")" \
			'[["a100",3,58,29],["v100",2,7,5],["(no GPU)",4,24,0]]'
	done
	muster export --db unity.db --all-tables tables
	assert_equal "$(ls tables)" Jobs.csv
	cmp tables/Jobs.csv unity.csv
}

@test "export adds to what standard output holds, and never replaces its own source" {
	echo first >out.txt
	muster export --user ann >>out.txt
	assert_equal "$(head -1 out.txt):$(wc -l <out.txt)" first:5
	assert_fails 2 'would be lost' export --format csv -o "$MUSTER_STORE/manifest.json"
	assert_fails 2 'names no format' export -o jobs.xlsx
	assert_fails 1 'No space left' export --format csv -o /dev/full
	assert_fails 1 'as a DuckDB file' export --db out.txt --all-tables tables
}

@test "sql answers one SELECT, with the derived columns and each type as it is" {
	assert_equal "$(query '.tables.result' sql "SELECT wait_s, gpu_hours, gpu_mem_bytes / 2 ^ 30 AS gib, cpu_pct, start_time,
		1.5 AS d, gpu_touched, [id] AS ids FROM jobs WHERE id = '1'; -- \$x")" \
		'[{"wait_s":3600,"gpu_hours":20,"gib":160,"cpu_pct":25,"start_time":"2025-01-31T20:00:00Z","d":1.5,"gpu_touched":null,"ids":"[\"1\"]"}]'
	assert_equal "$(muster sql 'SELECT count(*) AS n FROM jobs' --user ann --csv)" $'n\r\n3\r'
}

@test "sql accepts nothing else, and reaches no other file" {
	local statement
	for statement in "COPY jobs TO 'stolen.csv'" "SELECT 1; COPY jobs TO 'stolen.csv'" 'DROP VIEW jobs' 'PRAGMA version' '' \
		"FROM system.main.\"Enable_Logging\"(storage = 'file', storage_path = 'log')" "FROM query('FROM enable_logging()')"; do
		assert_fails 2 'one SELECT' sql "$statement"
	done
	echo 'a,b' >other.csv
	assert_fails 1 'cannot run the query' sql "FROM read_csv('other.csv')"
	assert_fails 2 'syntax error' sql 'SELEC 1'
	assert_equal "$(ls)" other.csv
}

@test "docs/export.md explains every column of the view" {
	local column
	for column in $(query '.tables.result[].column_name' sql 'DESCRIBE jobs'); do
		grep -qF "\`$column\`" "$ROOT/docs/export.md" || fail "$column is not explained"
	done
}

@test "a job's name cannot steer a terminal, and reaches a file whole" {
	printf 'JobID|JobName|State\n1|a\e]0;title\ab\xc2\x9b2Jc|COMPLETED\n' >names.psv
	for format in csv tsv jsonl; do
		script -qec "muster export --db names.psv --format $format" /dev/null >shown </dev/null
		assert_has "$(<shown)" title
		assert_equal "$(LC_ALL=C grep -cP '[\x1b\x07\x9b]' shown)" 0
	done
	assert_has "$(muster export --db names.psv)" $'a\e]0;title\ab'
}
