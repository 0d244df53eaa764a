#!/usr/bin/env bats
# The store: each run once, and nothing lost.
load ../support/common
load ../support/history

setup() {
	isolate
	export MUSTER_STORE=$PWD/store
	DUMP=$FIXTURES/history/sacct.psv
}

# dump NAME LINE...
dump() { printf '%s\n' "${@:2}" >"$1"; }

@test "dumps with other columns add up to one record, in either order" {
	local sql='SELECT cluster, id, source_id, "user", state, submit_time, cpu_time_s, mem_used_bytes, gpus FROM runs'
	dump by-id 'JobID|User|State|Submit|Start|Elapsed|TotalCPU|MaxRSS' \
		'117_5|bo|COMPLETED|2025-01-31T23:00:07|2025-02-01T09:00:07|00:30:00|10:00|' '117_5.batch||COMPLETED|||00:30:00|10:00|1K'
	dump by-raw 'JobIDRaw|Cluster|State|Start|Elapsed|TotalCPU|AllocTRES' '122|east|COMPLETED|2025-02-01 9:00|00:30:00|00:00:00|gres/gpu=2'
	dump by-both 'JobID|JobIDRaw|State|Elapsed' '117_5|122|RUNNING|00:10:00'
	muster ingest by-id by-raw by-both
	assert_equal "$(rows "$sql")" east,117_5,122,bo,COMPLETED,2025-01-31T23:00:07Z,600,1024,2
	muster ingest by-both by-raw by-id --store other
	assert_equal "$(rows "$sql" --store other)" "$(rows "$sql")"
}

@test "requeued runs, reused ids and other clusters are each counted once" {
	dump jobs 'JobID|Cluster|State|Submit|Start|Elapsed|NCPUS' \
		'1|east|REQUEUED|2025-01-06T08:00:00|2025-01-06T08:00:00|01:00:00|1' \
		'1|east|COMPLETED|2025-01-06T09:00:00|2025-01-06T09:00:00|01:00:00|2' \
		'1|west|COMPLETED|2025-01-06T09:00:00|2025-01-06T09:00:00|01:00:00|4' \
		'1|east|COMPLETED|2025-06-06T09:00:00|2025-06-06T09:00:00|01:00:00|8'
	dump undated 'JobID|State|Elapsed|NCPUS' '2|REQUEUED|01:00:00|16' '2|COMPLETED|02:00:00|16'
	assert_equal "$(added jobs jobs undated undated)" '[6,0]'
	assert_equal "$(rows 'SELECT count(*), sum(cpu_hours) FROM runs')" 6,63
}

@test "a waiting range gives way to its tasks, and a running job to its final record" {
	local header='JobID|State|Submit|Elapsed|NCPUS' at=2025-01-06T08:00:00 sql='SELECT id, tasks, state, cpu_hours FROM runs ORDER BY id'
	dump first "$header" "111_1|RUNNING|$at|00:30:00|1" "111_[2-4%1]|PENDING|$at|00:00:00|1"
	dump second "$header" "111_1|COMPLETED|$at|01:00:00|1" "111_2|RUNNING|$at|00:30:00|1" "111_[3-4%1]|PENDING|$at|00:00:00|1"
	dump third "$header" "111_2|FAILED|$at|01:00:00|1" "111_3|COMPLETED|$at|01:00:00|1" "111_4|COMPLETED|$at|01:00:00|1"
	muster ingest first second
	assert_equal "$(rows "$sql")" '111_1,1,COMPLETED,1 111_2,1,RUNNING,0.5 111_[3-4%1],2,PENDING,0'
	muster ingest third first
	assert_equal "$(rows "$sql")" '111_1,1,COMPLETED,1 111_2,1,FAILED,1 111_3,1,COMPLETED,1 111_4,1,COMPLETED,1'
}

@test "a dump that has only some of a job's steps does not lower its use" {
	local header='JobID|State|Elapsed|TotalCPU|MaxRSS'
	dump whole "$header" '1|COMPLETED|01:00:00|10:00|' '1.0|COMPLETED|00:30:00|09:00|9K' '1.1|COMPLETED|00:30:00|01:00|1K'
	dump late "$header" '1|COMPLETED|01:00:00|01:00|' '1.1|COMPLETED|00:30:00|01:00|1K'
	muster ingest late whole late
	# Steps without times may have run side by side, so their memory adds up.
	assert_equal "$(rows 'SELECT cpu_time_s, mem_used_bytes, len(steps) FROM runs')" 600,10240,2
}

@test "a start that moved on while the nodes booted is still one run" {
	dump booting 'JobID|State|Submit|Start|Elapsed' '1|RUNNING|2025-01-06T08:00:00|2025-01-06T08:00:00|00:02:00'
	dump booted 'JobID|State|Submit|Start|Elapsed' '1|COMPLETED|2025-01-06T08:00:00|2025-01-06T08:05:00|00:01:00'
	muster ingest booting booted
	assert_equal "$(rows 'SELECT state, start_time, elapsed_s FROM runs')" COMPLETED,2025-01-06T08:05:00Z,60
}

@test "a file larger than one batch counts each job once, stored or through --db" {
	{ echo 'JobID|NCPUS|ElapsedRaw' && { seq 123000 && seq 5; } | sed 's/$/|1|3600/'; } >big
	assert_equal "$(rows 'SELECT count(*), sum(cpu_hours) FROM runs' --db big)" 123000,123000
	[[ ! -e store ]]
}

# interrupt_at_every_point kill|full: the store must be as before the ingest, or as after it.
interrupt_at_every_point() {
	local point seen=' ' status state
	cc -D_GNU_SOURCE -shared -fPIC -o interrupt.so "$ROOT/tests/support/interrupt.c" -ldl
	head -n 3 "$DUMP" | muster ingest - --store before
	for ((point = 1; ; point++)); do
		rm -rf store && cp -a before store && status=0
		env ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" LD_PRELOAD="$PWD/interrupt.so" TMPDIR="$PWD" \
			INTERRUPT_BY="$1" INTERRUPT_AT="$point" muster ingest "$DUMP" >/dev/null 2>said || status=$?
		state=$(rows 'SELECT count(*), sum(gpu_hours) FROM runs')
		[[ $state == 1,4 || $state == 5,7 ]] || fail "after $1 at point $point: $state"
		[[ $1 == kill || $status == 0 ]] || assert_has "$(<said)" 'No space left'
		seen+="$state "
		if ((status == 0)); then break; fi
		if [[ $state == 1,4 ]]; then rm -rf broken && mv store broken; fi
	done
	assert_has "$seen" ' 1,4 1,4 1,4 1,4 1,4 1,4 '
	assert_equal "$state" 5,7
	assert_equal "$(added "$DUMP" --store broken)" '[4,0]'
	assert_equal "$(find broken -name '*.part' -o -name '*.tmp' | wc -l)" "$(jq '[.tables[][], .retired[]] | length' broken/manifest.json)"
}

@test "kill -9 at any write leaves the file stored whole or not at all" { interrupt_at_every_point kill; }

@test "so does a full disk, which is named" { interrupt_at_every_point full; }

@test "during an ingest readers get whole answers, and a second writer is refused" {
	local writer
	head -n 3 "$DUMP" | muster ingest -
	cp store/manifest.json old-manifest.json
	mkfifo slow
	muster ingest slow 3>&- &
	writer=$!
	exec 9>slow # returns once the writer, which holds the lock by then, opens it
	assert_fails 1 'another ingest is writing' ingest "$DUMP"
	assert_equal "$(totals)" '[1,8,4]'
	cat "$DUMP" >&9
	exec 9>&-
	wait "$writer"
	assert_equal "$(totals)" '[4,15,7]'

	# Other programs see each run once, and a reader that began before the change can go on.
	assert_equal "$(query '[.tables.sources[].runs] | add' ingest store/runs/*.parquet --store copy)" 5
	cp old-manifest.json store/manifest.json
	assert_equal "$(totals)" '[1,8,4]'
}

@test "a store of version 1 opens read-only and unchanged, and takes more" {
	cp -r "$FIXTURES/history/store-v1" 'a [b]=*'
	chmod -R a-w 'a [b]=*'
	assert_equal "$(totals --store 'a [b]=*')" '[4,15,7]'
	assert_equal "$(rows "SELECT steps[1].mem_used_bytes, (SELECT count(*) FROM node_shapes) FROM runs WHERE id = '101'" --store 'a [b]=*')" 4294967296,8
	diff -r 'a [b]=*' "$FIXTURES/history/store-v1"
	chmod -R u+w 'a [b]=*'
	# One run gains what its measurements cover, which that version did not store.
	assert_equal "$(added "$DUMP" "$FIXTURES/history/condor.long" --store 'a [b]=*')" '[2,1]'
}

# The fixture is store-v1 after `ingest condor.long` with store.sums_from_runs at 1, without runs/.
@test "a store of version 2 opens whole, with its rollups or without, and takes more" {
	echo 'store: {sums_from_runs: 1}' >sums.yaml
	cp -r "$FIXTURES/history/store-v2" store
	cp -r "$FIXTURES/history/store-v1" grown
	muster ingest "$FIXTURES/history/condor.long" --store grown --config sums.yaml
	assert_equal "$(muster export --format jsonl | sort)" "$(muster export --format jsonl --store grown | sort)"
	assert_equal "$(rows 'SELECT count(*), (SELECT count(*) FROM node_shapes) FROM runs')" 7,8
	assert_equal "$(totals --cluster east) $(totals --cluster east --config sums.yaml)" '[4,15,7] [4,15,7]'
	assert_equal "$(totals --cluster east --config sums.yaml --store grown)" '[4,15,7]'
	diff -r store "$FIXTURES/history/store-v2"
	assert_equal "$(added "$DUMP" --config sums.yaml)" '[0,1]'
	assert_equal "$(totals --cluster east --config sums.yaml)" '[4,15,7]'
}

@test "a newer store, or one without its manifest, is refused and left alone" {
	cp -r "$FIXTURES/history/store-v1" store
	sed -i 's/"format": 1/"format": 99/' store/manifest.json
	cp -r store untouched
	assert_fails 1 'has format 99' ingest "$DUMP"
	assert_fails 1 'upgrade muster' report usage
	diff -r store untouched
	rm store/manifest.json untouched/manifest.json
	assert_fails 1 'lost its manifest' ingest "$DUMP"
	diff -r store untouched
}

@test "--status shows clusters, span, gaps, size and what was measured" {
	muster ingest "$DUMP"
	# CPU use is known for 13 of 15 CPU hours, and GPU use for 4 of 7 GPU hours.
	assert_equal "$(query '[(.tables.clusters[0] | .cluster, .jobs, .runs, .first_time, (.cpu_measured_pct, .gpu_measured_pct | round)),
		(.tables.gaps[0] | .since, .until), .tables.store[0].size_bytes]' ingest --status)" \
		"[\"east\",4,5,\"2025-01-16T08:30:00Z\",87,57,\"2025-01-17T00:00:00Z\",\"2025-01-31T00:00:00Z\",$(cat store/data/* | wc -c)]"
}

@test "configured node shapes name the GPUs that accounting does not" {
	printf 'node_shapes:\n  gpu[02-03]: {gpus: 4, gpu_type: v100, memory: 256G}\n' >config.yaml
	assert_equal "$(rows "SELECT DISTINCT gpu_type, s.gpus, s.mem_bytes FROM runs r JOIN node_shapes s USING (gpu_type) WHERE id = '110'" \
		--db "$DUMP" --config config.yaml)" v100,4,274877906944
}

@test "a live ingest asks in windows, and goes on where a failure stopped it" {
	stand_in sacct <<-'SCRIPT'
		[[ $* =~ uts([0-9]+).*uts([0-9]+) ]] || exit 0
		since=${BASH_REMATCH[1]} until=${BASH_REMATCH[2]}
		((since < ${FAIL_FROM:-until})) || { echo 'sacct: error: slurmdbd is down' >&2; exit 1; }
		echo "$(((since - 1735689600) / 3600))-$(((until - 1735689600) / 3600))" >>hours
		printf 'JobID|State|Start|ElapsedRaw|AllocTRES\n%s|COMPLETED|%s|60|cpu=1\n' "$since" "$since"
	SCRIPT
	stand_in scontrol <<<"printf 'Configuration\nAccountingStorageTRES   = cpu,mem\nClusterName             = east\n'"
	stand_in sinfo <<<'exit 1'
	stand_in squeue <<<'exit 1'
	export MUSTER_NOW=2025-01-21T00:00:00Z
	FAIL_FROM=1736208000 assert_fails 1 'slurmdbd is down' ingest --scheduler slurm --since 2025-01-01
	assert_equal "$(paste -sd ' ' hours)" '0-24 24-72 72-168'
	rm hours
	assert_has "$(query '.notes[]' ingest --scheduler slurm)" 'does not list gres/gpu'
	assert_equal "$(paste -sd ' ' hours)" '167-191 191-239 239-335 335-480'
	rm hours
	muster ingest --scheduler slurm --since 2024-12-31
	assert_equal "$(paste -sd ' ' hours)" '-24-0 479-480'
	assert_equal "$(rows 'SELECT cluster, count(*), count(gpus) FROM runs GROUP BY ALL')" east,9,0
}

@test "a sacct that refuses GRES fields and gives no dates still gives its hours" {
	stand_in sacct <<-'SCRIPT'
		[[ $* != *GRES* ]] || exit 1
		printf '%s\n' 'JobID|State|Elapsed|AllocTRES' '115|COMPLETED|01:00:00|cpu=1,gres/gpu:t4=2' \
			'116|COMPLETED|01:00:00|cpu=1,gres/gpu:a100=2,gres/gpu=2'
	SCRIPT
	assert_equal "$(totals)" '[2,2,4]'
}

@test "a file that lacks newer columns reads as unknown there, and the next ingest gives every file the same ones" {
	cp -r "$FIXTURES/history/store-v1" store
	assert_equal "$(rows 'SELECT count(*), count(cpu_cover_pct), count(cpu_time_s) > 0 FROM runs')" 5,0,true
	printf 'JobID|State|Start|End\n9999|COMPLETED|2030-01-01T00:00:00|2030-01-01T01:00:00\n' >later.psv
	muster ingest later.psv
	for file in store/runs/*.parquet; do
		grep -qa gpu_cover_pct "$file"
	done
	assert_equal "$(rows 'SELECT count(*), (SELECT count(*) FROM node_shapes) FROM runs')" 6,8
}

@test "a figure stays with its source, and the more trusted source wins in either order" {
	local summary='{"gpus":1,"nodes":{"g1":{"gpu_utilization":{"0":90}}}}' times=2025-08-21T09:00:00
	printf 'JobID|State|Submit|Start|ElapsedRaw|AllocTRES|AdminComment\n5|COMPLETED|%s|%s|3600|cpu=1,gres/gpu=1,node=1|JS1:%s\n' \
		$times $times "$(gzip <<<"$summary" | base64 -w0)" >jobstats.psv
	printf 'JobID,Status,SubmitTime,StartTime,Elapsed,GPUs,GPUComputeUsage,GPUMemUsage\n5,COMPLETED,%s,%s,3600,1,5,1000\n' $times $times >unity.csv
	muster ingest jobstats.psv unity.csv --store one
	muster ingest unity.csv jobstats.psv --store other
	for store in one other; do
		assert_equal "$(rows 'SELECT gpu_util_pct, gpu_mem_used_bytes, gpu_source, gpu_cover_pct FROM runs' --store $store)" 90,,jobstats,100
	done
}

@test "many runs that share one id each count once" {
	awk 'BEGIN { print "JobID|State|Submit|Start|End"; for (t = 1.7e9; t < 1.7e9 + 20000 * 61; t += 61) printf "1|COMPLETED|%d|%d|%d\n", t, t, t + 5 }' >same.psv
	assert_equal "$(added same.psv)" '[20000,0]'
	assert_equal "$(added same.psv)" '[0,0]'
}

@test "an id need not have a digit" {
	printf 'id,source_id,start_time,elapsed_s,cpus\nabc-def,abc-def,2025-01-01T00:00:00Z,3600,2\n' >words.csv
	muster ingest words.csv
	assert_equal "$(query '.tables.jobs[] | [.id, .cpu_hours]' job abc-def)" '["abc-def",2]'
}

@test "a job's many steps may go on after other jobs, at the end of the reader's batch" {
	awk 'function job(id) { print id "|COMPLETED|1750000000|1750003600|" }
		function steps(first) { for (s = first; s < first + 4097; s++) print "1." s "|COMPLETED|1750000000|1750000001|1K" }
		BEGIN { print "JobID|State|Start|End|MaxRSS"; for (id = 2; id < 2048; id++) job(id)
			job(1); steps(0); for (; id < 2052; id++) job(id)
			steps(4097); for (; id < 6500; id++) job(id) }' >steps.psv
	muster ingest steps.psv
	assert_equal "$(rows 'SELECT count(*), max(len(steps)) FROM runs')" 6499,8194
}
