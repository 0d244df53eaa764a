#!/usr/bin/env bats
# The live views on stand-ins for Spur. The right answers are in fixtures/spur/totals.tsv.
load ../support/common
load ../support/spur

setup() {
	isolate
	export MUSTER_NOW=2026-09-15T12:00:00Z
	spur_stand_ins
}

# totals BY FIELD...: those fields of totals.tsv, for one grouping.
totals() { grep "^$1"$'\t' "$FIXTURES/spur/totals.tsv" | cut -f "2,$2" | sort; }
# holders BY COLUMNS
holders() { query ".tables.holders[] | [.$1 // \"(none)\", $2] | @tsv" who --by "$1" | sort; }

@test "0.11 gives totals.tsv by user, QoS and account" {
	for by in user qos account; do
		assert_equal "$(holders $by '.running, .nodes, .gpus, .pending, .gpus_pending')" "$(totals $by 3,4,7,8,10)"
	done
}

@test "status gives the caps against their use, and keeps 0 apart from no cap" {
	assert_equal "$(query '[.tables.qos_limits[] | [.qos, .nodes, .node_cap, .pending_nodes, .held_by_cap]]' status)" \
		'[["burst",2,null,10,0],["normal",4,4,6,2],["paused",1,0,0,0],["urgent",1,2,0,0]]'
}

@test "an exclusive job holds its whole node, and each node's GPUs follow from the jobs" {
	answer=$(muster nodes --json)
	assert_equal "$(jq -c '[.tables.nodes[] | select(.gpus > .gpus_held) | [.name, .gpus - .gpus_held]]' <<<"$answer")" \
		'[["gpu-03",2],["gpu-05",2],["gpu-06",8],["gpu-07",2],["gpu-08",8],["gpu-10",8]]'
	assert_equal "$(jq -c '.tables.totals[0] | [.gpus, .gpus_held, .gpus_usable]' <<<"$answer")" '[80,50,14]'
}

@test "names, reasons and UTC times arrive whole" {
	TZ=Asia/Tokyo run query '.tables.jobs[] | select(.id | IN("102", "105", "120")) | [.name, .partition, .reason, .elapsed_s]' jobs
	assert_has "$output" '["eval run 2","gpu",null,11700]'
	assert_has "$output" '["lr=3e-4 | warm","gpu",null,5400]'
	assert_has "$output" '["pinned","cpu","ReqNodeNotAvail, Reserved for maintenance",null]'
}

@test "0.8 counts the GPUs asked for, and says so" {
	spur_stand_ins 0.8
	assert_equal "$(holders user '.running, .nodes, .gpus')" "$(totals user 3,4,6)"
	assert_has "$(query .notes who)" 'does not say which jobs are exclusive'
}

@test "0.4 has unknown GPUs, and its empty fields shift nothing" {
	spur_stand_ins 0.4
	echo 'Error: unknown entity' >"$SPUR_OWN/scontrol-node.stderr.txt"
	assert_equal "$(holders qos '.running, .nodes, .pending')" "$(totals qos 3,4,8)"
	answer=$(muster who --json)
	assert_equal "$(jq -c '[([.tables.holders[].gpus] | unique), .tables.totals[0].gpus, .tables.totals[0].gpus_held]' <<<"$answer")" '[[null],80,null]'
	assert_equal "$(jq -c '[.tables.jobs[] | select(.id | IN("106", "115")) | .time_limit_s]' <<<"$answer")" '[null,43200]'
}

@test "a caller who sees only their own jobs is warned, and others' GPUs are not called free" {
	awk -v RS= -v ORS='\n\n' '/UserId=heron/' "$FIXTURES/spur/v0.11/scontrol-job.txt" >"$SPUR_OWN/scontrol-job.txt"
	answer=$(muster nodes --json)
	assert_has "$(jq .notes <<<"$answer")" 'lists only their own jobs'
	assert_equal "$(jq -c '[.tables.nodes[] | select(.name | test("gpu-0[138]")) | .gpus_held]' <<<"$answer")" '[null,null,0]'
}

@test "a cut-off reply and a failed call are errors, and an unknown state is left out with a note" {
	head -c 5000 "$FIXTURES/spur/v0.11/scontrol-job.txt" >"$SPUR_OWN/scontrol-job.txt"
	assert_fails 1 'is cut off' who
	sed '/^JobId=102 /,/^$/s/RUNNING/LEVITATING/' "$FIXTURES/spur/v0.11/scontrol-job.txt" >"$SPUR_OWN/scontrol-job.txt"
	answer=$(muster nodes --json)
	assert_has "$(jq .notes <<<"$answer")" "job 102 is 'LEVITATING'"
	assert_equal "$(jq -c '[.tables.nodes[] | select(.gpus_held == null) | .name]' <<<"$answer")" '["gpu-03"]'
	echo 'Error: failed to connect to spurctld' >"$SPUR_OWN/scontrol-job.stderr.txt"
	assert_fails 1 'failed to connect to spurctld' who
}

@test "a command that imitates keys changes no figure" {
	sed 's/^   Command=.*/   Command=x ReqGPUs=99 NodeList=gpu-08\n\nExclusive=1/' \
		"$FIXTURES/spur/v0.11/scontrol-job.txt" >"$SPUR_OWN/scontrol-job.txt"
	assert_equal "$(holders user .gpus)" "$(totals user 7)"
}

@test "saved output is read with --scheduler spur, or by its content" {
	from=(--from "$FIXTURES/spur/v0.11/scontrol-job.txt" --from "$FIXTURES/spur/v0.11/scontrol-node.txt")
	assert_equal "$(query '.tables.totals[0].gpus_held' who "${from[@]}" --scheduler spur)" 50
	assert_equal "$(query '[.tables.jobs[] | select(.id == "104") | .gpus]' jobs "${from[@]:0:2}")" '[null]'
	assert_fails 1 "Spur's JSON has no GPUs" who --from "$FIXTURES/spur/v0.8/rest-jobs.json"
}

@test "an anonymized capture of each release keeps the figures and loses the names" {
	figures='.tables | map_values([.. | numbers] | sort)'
	for release in 0.4 0.11; do
		spur_stand_ins $release
		muster capture "capture-$release" --anonymize
		assert_equal "$(query "$figures" status --from "capture-$release")" "$(query "$figures" status)"
	done
	run -1 grep -rE 'heron|otter|lynx|marten|newt|vision|speech|urgent|pretrain|demo-day|ticket|/home|rerun|python' capture-*
}
