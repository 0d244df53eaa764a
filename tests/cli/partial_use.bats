#!/usr/bin/env bats
# Jobs whose use was only partly measured. tests/python/test_partial_use.py has random ones.
# shellcheck disable=SC2016
load ../support/common

setup() {
	isolate
	USE=$FIXTURES/partial-use
}

# card FILE ID COLUMNS: the job's figures, rounded and with sizes in GiB, and what it is advised on.
card() {
	query "[(.tables.jobs[0] | $3 | if . == null then . elif . > 1e6 then . / 1073741824 | round else round end),
		.tables.advice[].resource]" job "$2" --db "$1"
}

rules() { query '[.tables.findings[].rule]' waste --all --db "$@" 2>/dev/null; }

@test "steps side by side add up, and steps in sequence do not" {
	assert_equal "$(card "$USE/steps-side-by-side.psv" 101 '.mem_used_bytes, .gpu_mem_used_bytes')" '[240,152]'
	assert_equal "$(rules "$USE/steps-side-by-side.psv")" '[]'
	cat >sequence.psv <<-EOF
		JobID|State|Start|End|NTasks|AllocTRES|MaxRSS
		1|COMPLETED|2026-03-01T00:00:00|2026-03-01T02:00:00||cpu=1,mem=256G,node=1|
		1.0|COMPLETED|2026-03-01T00:00:00|2026-03-01T01:00:01|1||60G
		1.1|COMPLETED|2026-03-01T01:00:00|2026-03-01T02:00:00|1||40G
	EOF
	assert_equal "$(card sequence.psv 1 .mem_used_bytes)" '[60,"memory"]'
	cut -d'|' -f1,2,5- sequence.psv >untimed.psv
	assert_equal "$(card untimed.psv 1 .mem_used_bytes)" '[100,"memory"]'
}

@test "a job that was measured on one node of four has no efficiency, advice or finding" {
	assert_equal "$(card "$USE/one-node-measured.psv" 601 '.cpu_pct, .mem_pct')" '[null,null]'
	assert_has "$(muster job 601 --db "$USE/one-node-measured.psv")" 'only 1 of its 4 nodes was measured'
	assert_equal "$(rules "$USE/one-node-measured.psv")" '[]'
	assert_equal "$(query '[.tables.jobs[] | .cpu_pct, .mem_pct] | unique' jobs --all --db "$USE/one-node-measured.psv")" '[null]'
}

@test "a zero TotalCPU does not beat the steps' CPU time" {
	assert_equal "$(card "$USE/total-cpu-zero.psv" 101 .cpu_pct)" '[90]'
	assert_equal "$(rules "$USE/total-cpu-zero.psv")" '[]'
}

@test "sacct's zeros for several GPUs count only from a release that sees them all" {
	assert_equal "$(rules "$USE/last-gpu-only.psv")" '[]'
	assert_equal "$(card "$USE/last-gpu-only.psv" 201 .gpu_mem_pct)" '[null]'
	muster export --all --json --db "$USE/last-gpu-only.psv" >runs.json
	for release in 23.11.10:false 24.05.0:false 24.05.1:true 25.11.0:true; do
		jq -c ".scheduler_release = \"${release%:*}\"" runs.json >release.jsonl
		assert_equal "${release%:*}:$(rules release.jsonl | jq 'any(. == "never-used-gpu")')" $release
	done
}

@test "a GPU with only the driver's memory was never used, in every command" {
	local options=(--all --db "$USE/idle-gpu-jobstats.psv")
	assert_equal "$(query '.tables.findings[0].wasted_gpu_hours' waste --rule never-used-gpu "${options[@]}")" 60
	assert_equal "$(query '.tables.gpu[0] | [.wasted_gpu_hours, .untouched_gpu_hours]' report pi -A lab "${options[@]}")" '[60,60]'
	assert_lacks "$(muster waste "${options[@]}")" 'arger batches'
	assert_equal "$(card "$USE/idle-gpu-jobstats.psv" 1 .gpu_pct)" '[0,"gpus","cpus"]'
	assert_has "$(muster job 1 "${options[@]:1}")" 'It never used its GPU'
}

@test "--like sizes for steps side by side, and not at all from one node of four" {
	stand_in squeue <<<:
	like() {
		sed "s/|ann|/|$(id -un)|/; s/,gres.gpumem[^|]*//" "$USE/$1" >mine.psv
		query '.tables.sizing[0] | [.most_used, .jobs]' submit --scheduler slurm --dry-run --no-check --db mine.psv --like "$2" --command true
	}
	assert_equal "$(like steps-side-by-side.psv 101)" '["240G",12]'
	assert_equal "$(like one-node-measured.psv 601)" '[null,0]'
}

@test "a step that a dump lacks, or whose tasks it does not count, leaves no advice on memory" {
	local job='1|COMPLETED|36000||cpu=8,mem=256G,node=1|'
	for steps in '1.0|COMPLETED|36000|1||9G:[9,"memory"]' '1.3|COMPLETED|600|1||9G:[null]' '1.0|COMPLETED|36000|||9G:[9]'; do
		printf '%s\n' 'JobID|State|ElapsedRaw|NTasks|AllocTRES|MaxRSS' "$job" "${steps%:*}" >steps.psv
		assert_equal "${steps%:*}:$(card steps.psv 1 .mem_used_bytes)" "$steps"
	done
}

@test "GPUs that hardly compute but hold the model are not advised away" {
	# gpus GIB: the advice for a job whose second GPU of 80 GiB is idle and holds that much.
	gpus() {
		local summary
		summary=$(jq -n --argjson held "$1" '{total_time: 36000, gpus: 2, nodes: {g1: {gpu_utilization: {"0": 90, "1": 0.4},
			gpu_total_memory: {"0": 80, "1": 80}, gpu_used_memory: {"0": 79.5, "1": $held}}}}
			| (.nodes.g1.gpu_total_memory[], .nodes.g1.gpu_used_memory[]) *= 1073741824' | gzip | base64 -w0)
		printf '%s\n' 'JobID|State|AdminComment' "1|COMPLETED|JS1:$summary" >gpus.psv
		query '[.tables.advice[].option]' job 1 --db gpus.psv
	}
	assert_equal "$(gpus 0.75) $(gpus 70)" '["--gpus=1"] []'
}

@test "GPUs that were all seen, but for a part of the time, bring no advice or finding" {
	for cover in 100:true 20:false; do
		jq -cn --argjson cover "${cover%:*}" '{id: "1", source_id: "1", job_number: 1, user: "ann", state: "COMPLETED", elapsed_s: 360000, gpus: 2,
			gpu_source: "prometheus", gpu_util_pct: 45, gpu_cover_pct: $cover, gpu_use: [{util_pct: 90}, {util_pct: 0}]}' >run.jsonl
		assert_equal "${cover%:*}:$(rules run.jsonl | jq 'length > 0')" $cover
		assert_equal "${cover%:*}:$(query '.tables.advice | length > 0' job 1 --db run.jsonl)" $cover
	done
}

@test "a job whose working step was lost from the dump is not judged by its batch step" {
	local job='1|ann|COMPLETED|172800||cpu=32,gres/gpu=1,mem=256G,node=1|60-00:00:00||' idle=gres/gpumem=0,gres/gpuutil=0
	local batch="1.batch||COMPLETED|172800|1||00:00:01|10M|$idle" work='1.0||COMPLETED|172800|1||60-00:00:00|240G|gres/gpumem=70G'
	dump() { printf '%s\n' 'JobID|User|State|ElapsedRaw|NTasks|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot' "$job" "$@"; }
	dump "$batch" >filtered.psv
	dump '1.batch||COMPLETED|172800|1||60-00:00:00||' "1.0||COMPLETED|60|1||00:00:01|10M|$idle" >unsampled.psv
	job=${job/60-00:00:00/}
	dump "$batch" "$work" | head -c -30 >cut.psv
	dump "$batch" "${work/240G/#VALUE!}" >unreadable.psv
	for file in *.psv; do
		assert_equal "$file $(card "$file" 1 .mem_pct 2>/dev/null) $(rules "$file")" "$file [null] []"
	done
}

@test "memory is advised for the fullest node, which without MaxRSS may have held it all" {
	for case in 124G:130G:'[] []' :130G:'[] []' :40G:'["--mem=50G"] ["excess-memory"]' 12G:40G:'["--mem=15G"] ["excess-memory"]'; do
		IFS=: read -r largest total expected <<<"$case"
		printf '%s\n' 'JobID|User|State|ElapsedRaw|NTasks|AllocTRES|MaxRSS|TRESUsageInTot' '1|ann|COMPLETED|172800||cpu=4,mem=512G,node=4||' \
			"1.0||COMPLETED|172800|4|node=4|$largest|mem=$total" >nodes.psv
		assert_equal "$case $(query '[.tables.advice[].option]' job 1 --db nodes.psv) $(rules nodes.psv)" "$case $expected"
	done
}

@test "a run that sacct -T may have cut is not advised a shorter time" {
	printf '%s\n' 'JobID|User|State|Timelimit|Elapsed|Submit|Start|End' \
		'1|ann|COMPLETED|2-00:00:00|12:00:00|2026-02-27T23:00:00|2026-03-01T00:00:00|2026-03-01T12:00:00' \
		'2|ann|COMPLETED|2-00:00:00|11:59:59|2026-03-31T11:00:00|2026-03-31T12:00:00|2026-03-31T23:59:59' \
		'3|bob|COMPLETED|2-00:00:00|12:00:00|2026-03-09T01:00:00|2026-03-09T02:00:00|2026-03-09T14:00:00' >month.psv
	assert_equal "$(query '[.tables.advice[] | [.id, .option]]' job 1 2 3 --db month.psv)" '[["3","--time=18:00:00"]]'
}

@test "an HTCondor job of four slots is not judged by the figures of one" {
	for slots in '1:[98,78]' '4:[null,null]'; do
		printf '%s\n' 'ClusterId = 1' 'Owner = "ann"' 'JobStatus = 4' 'RemoteWallClockTime = 360000' "MaxHosts = ${slots%:*}" \
			'RequestCpus = 16' 'RequestMemory = 128000' 'RemoteUserCpu = 5650000' 'MemoryUsage = 100000' >job.ad
		assert_equal "${slots%:*}:$(card job.ad 1 '.cpu_pct, .mem_pct')$(rules job.ad)" "${slots}[]"
	done
}

@test "a Jobstats summary of a run's first minutes, or without a busy node's memory, is not the job's" {
	for case in 360000:1:'[1,"memory"]' 600:1:'[null]' 360000:0:'[null]'; do
		IFS=: read -r seconds gib expected <<<"$case"
		summary=$(jq -n "{total_time: $seconds, nodes: {a: {total_time: $seconds, used_memory: 1073741824},
			b: {total_time: $seconds, used_memory: ($gib * 1073741824)}}}" | gzip | base64 -w0)
		printf '%s\n' 'JobID|State|ElapsedRaw|AllocTRES|AdminComment' "1|COMPLETED|360000|cpu=2,mem=200G,node=2|JS1:$summary" >job.psv
		assert_equal "$case $(card job.psv 1 .mem_pct)" "$case $expected"
	done
}
