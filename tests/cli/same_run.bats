#!/usr/bin/env bats
# The same run is one run, in whatever zone or kind of file it comes.
load ../support/common
load ../support/history

setup() {
	isolate
	export MUSTER_STORE=$PWD/store
	HEADER='JobID|State|Submit|Start|End|ElapsedRaw|NCPUS'
	TIMES='SELECT id, state, submit_time, start_time, end_time, elapsed_s FROM runs ORDER BY ALL'
}

dump() { printf '%s\n' "$HEADER" "${@:2}" >"$1"; }

# as_if_read_right FILE: under each zone in turn, the store is as if it had known no other.
as_if_read_right() {
	muster ingest "$1"
	for zone in Europe/Oslo America/Los_Angeles Asia/Kathmandu UTC; do
		assert_equal "$(TZ=$zone added "$1" | jq '.[0]')" 0
		assert_equal "$(rows "$TIMES")" "$(rows "$TIMES" --db "$1" --timezone $zone)"
	done
}

@test "a dump that is read again in another zone corrects its times" {
	as_if_read_right "$FIXTURES/history/sacct.psv"
}

@test "also with runs that follow each other by the hour, waiting ones, and across daylight saving" {
	local day=2025-01-31T
	dump jobs "1|REQUEUED|${day}21:00:00|${day}21:00:00|${day}22:00:00|3600|1" \
		"1|REQUEUED|${day}22:00:00|${day}22:00:00|${day}23:00:00|3600|1" \
		"1|COMPLETED|${day}23:00:00|${day}23:00:00|2025-02-01T00:00:00|3600|1" \
		"2|RUNNING|${day}10:00:07|${day}10:01:00|Unknown|60|1" "3_[2-5]|PENDING|${day}10:00:09|Unknown|Unknown|0|1" \
		'4|COMPLETED|2025-03-29T12:00:01|2025-03-29T13:00:00|2025-03-30T13:00:00|82800|1'
	as_if_read_right jobs
}

@test "the next runs of a job that repeats are not taken for earlier ones" {
	local hour
	for hour in 0 1 2 3; do
		dump "run$hour" "1|REQUEUED|2025-01-06T0$hour:00:00|2025-01-06T0$hour:00:00|2025-01-06T0$((hour + 1)):00:00|3600|1" \
			"2|COMPLETED|2025-01-1${hour}T08:00:00|2025-01-1${hour}T08:00:00|2025-01-1${hour}T08:00:05|5|1"
	done
	assert_equal "$(added run0 run1)" '[4,0]'
	cat run2 run3 >both
	assert_equal "$(added both)" '[4,0]'
	assert_equal "$(added run3 run0)" '[0,0]'
}

@test "a job in the repeated hour is one run, with the times that leave no doubt" {
	export TZ=Europe/Oslo
	dump local '1|COMPLETED|2025-10-26T01:50:00|2025-10-26T02:10:00|2025-10-26T02:20:00|600|1'
	dump epoch '1|COMPLETED|1761436200|1761441000|1761441600|600|1'
	for order in 'local epoch' 'epoch local'; do
		rm -rf store
		# shellcheck disable=SC2086
		muster ingest $order && cat $order >both
		for source in --store=store --db=both; do
			assert_equal "$(rows 'SELECT start_time FROM runs' $source)" 2025-10-26T01:10:00Z
		done
	done
}

@test "--db counts a repeated run once in Parquet and DuckDB, as in CSV" {
	local file layout
	export MUSTER_NOW=2025-03-01
	# The store keeps two clusters apart; the Unity layout has no cluster, so its rows repeat.
	dump jobs '1|REQUEUED|2025-01-06T08:00:00|2025-01-06T08:00:00|2025-01-06T09:00:00|3600|1' \
		'1|COMPLETED|2025-01-06T09:00:00|2025-01-06T09:00:00|2025-01-06T10:00:00|3600|2' \
		'2|COMPLETED|2025-01-07T09:00:00|2025-01-07T09:00:00|2025-01-07T10:00:00|3600|4'
	dump single '3|COMPLETED|2025-01-07T09:00:00|2025-01-07T09:00:00|2025-01-07T10:00:00|3600|8'
	muster ingest jobs single --cluster east
	muster ingest jobs --cluster west
	for file in jobs.csv jobs.parquet jobs.duckdb; do
		for layout in muster:22 unity:15; do
			muster export --layout "${layout%:*}" -o $file
			assert_equal "$(totals --db $file | jq '.[1]')" "${layout#*:}"
		done
		assert_equal "$(query '.tables.totals[0].cpu_hours' report usage --since 2025-01-07 --db $file)" 12
	done
}
