#!/usr/bin/env bats
# The reports that select jobs by their start, against figures that Python works out.
load ../support/common

oracle() { "$MUSTER_PYTHON" "$ROOT/tests/support/report_oracle.py" "$@"; }

setup_file() {
	oracle write >"$BATS_FILE_TMPDIR/unity.csv"
	TZ=UTC MUSTER_CONFIG=/dev/null "$MUSTER_BUILD/muster" ingest "$BATS_FILE_TMPDIR/unity.csv" \
		--store "$BATS_FILE_TMPDIR/store" >/dev/null
}

setup() {
	isolate
	export MUSTER_STORE=$BATS_FILE_TMPDIR/store MUSTER_NOW=2025-03-02T00:00:00Z
}

# agrees CASE ARGUMENT...: the oracle's window begins 41 days back.
agrees() {
	muster "${@:2}" --days_back 41 --json >answer.json
	oracle check "$1" <answer.json
	jq -e '.charts | length > 0' answer.json >/dev/null || fail "there is no chart"
}

@test "waittime, from the store and from a file" {
	agrees waittime report waittime
	agrees waittime waittime --db "$BATS_FILE_TMPDIR/unity.csv"
	agrees cpu_waittime report waittime --cpu --by size --min-elapsed 1m --all-states
}

@test "pi, by user and for the group" {
	agrees pi report pi --account pi_0 --vram
	agrees pi_aggregate pi_report --account=pi_0 --vram=True --aggregate=True
}

@test "groups" {
	agrees groups group_stats
}

@test "efficiency, worst first" {
	agrees efficiency efficiency_plot
	jq -e '[.tables.efficiency[].gpu_mem_pct | values] | . == sort' answer.json
	assert_equal "$(muster report efficiency --by job --limit 3 --columns gpu_mem_pct --csv | tr -d '\r')" $'gpu_mem_pct\n0\n0\n0'
}

@test "memory" {
	agrees used_memory report memory --vram_buckets
	agrees array_memory report memory allocated --array --top_pct 30
}

@test "hoarding, with shapes from the configuration" {
	echo 'node_shapes: {"n[0-2]": {cpus: 32, memory: 256G, gpus: 4}}' >shapes.yaml
	agrees hoarding report hoarding --config shapes.yaml
	run muster report hoarding
	assert_has "$output" 'could not be judged'
}

@test "utilization" {
	muster report utilization --since 2025-02-01 --until 2025-03-01 --json | oracle check utilization
}

@test "bare report lists the reports" {
	run muster report
	assert_has "$output" waittime
	assert_has "$output" hoarding
}

@test "no job, and one job without measurements, give every report without a broken figure" {
	printf 'JobID|User|Account|State|Submit|Start|Elapsed|AllocTRES\n1|ann|bio|COMPLETED|%s|%s|01:00:00|cpu=1,gres/gpu=1\n' \
		2025-03-01T00:00:00 2025-03-01T00:00:00 >one.psv
	local report user
	for report in usage waittime pi groups efficiency memory hoarding utilization outcomes; do
		for user in ann nobody; do
			muster report "$report" --db one.psv --account bio --user "$user" -o page.html 2>/dev/null
			! grep -iwE 'nan|inf|\(null\)' page.html || fail "in $report for $user"
		done
	done
}
