#!/usr/bin/env bats
# Several commands are asked about the same jobs, and must give one answer.
# shellcheck disable=SC2154,SC2016
load ../support/common
load ../support/waste

setup() { isolate; }

@test "job and waste give a flagged job the same options" {
	query '[.tables.jobs[] | select(.option)]' waste --demo --days-back 10 --table jobs >flagged.json
	mapfile -t ids < <(jq -r '[.[].id] | unique | .[]' flagged.json)
	query .tables.advice job --demo "${ids[@]}" >advice.json
	# For each job and kind of option, all that either command says.
	jq -s '[.[][] | select(.option) | select(.option | test("^--(mem|cpus-per-task|time)=|^--gpus=[0-9]|^remove"))
		| {id, kind: (.option | sub("=.*"; "") | sub("remove.*"; "--gpus")), option}] | group_by([.id, .kind]) | map(select(length > 1))' \
		flagged.json advice.json >both.json
	assert_equal "$(jq -c '[.[][0].kind] | unique' both.json)" '["--cpus-per-task","--gpus","--mem","--time"]'
	assert_equal "$(jq -c 'map(select(map(.option) | unique | length > 1))' both.json)" '[]'
}

@test "a job that never used its GPUs is told to drop them, and never to take others" {
	query '.tables.jobs' waste --demo --table jobs >flagged.json
	assert_equal "$(jq -c 'group_by(.id) | map(select(any(.rule == "never-used-gpu")) | .[] | select(.rule | test("used-gpu|low-gpu")).option) | unique' flagged.json)" \
		'["remove --gpus or --gres=gpu"]'
}

@test "job, waste and --like ask for 1.25 times the peak, and 1.5 times the time" {
	local tres=cpu=1,mem=500G,node=1 times='2026-03-01T00:00:00|2026-03-01T00:00:00|2026-03-01T20:00:00'
	cat >jobs.psv <<-EOF
		JobID|User|JobName|State|Submit|Start|End|Timelimit|AllocTRES|MaxRSS
		7|$(id -un)|fit|COMPLETED|$times|10-00:00:00|$tres|
		7.batch||batch|COMPLETED|$times||$tres|61G
	EOF
	assert_equal "$(query '[.tables.advice[].option]' job 7 --db jobs.psv)" '["--mem=77G","--time=1-06:00:00"]'
	assert_equal "$(query '[.tables.jobs[].option] | sort' waste --all --db jobs.psv --table jobs \
		--threshold excess-time-limit.min_jobs=1,excess-time-limit.min_cpu_hours=1)" '["--mem=77G","--time=1-06:00:00"]'
	stand_in squeue <<<:
	assert_equal "$(query '[.tables.sizing[].chosen]' submit --scheduler slurm --dry-run --no-check --db jobs.psv --like 7 --command true)" \
		'["77G","1d 6h"]'
}

@test "a kill above the allocation is for memory, whether it reached the script or its program first" {
	local job='alice|FAILED|2026-03-01T00:00:00|2026-03-01T00:00:03|cpu=1,mem=100M,node=1'
	local step='2026-03-01T00:00:00|2026-03-01T00:00:03|cpu=1,mem=100M,node=1'
	# The first two are as Slurm 24.11 recorded one program under OverMemoryKill.
	cat >jobs.psv <<-EOF
		JobID|User|State|Start|End|AllocTRES|ExitCode|MaxRSS
		1|$job|0:9|
		1.batch||CANCELLED by 0|$step|0:9|179824K
		2|$job|9:0|
		2.batch||FAILED|$step|9:0|181572K
		3|$job|9:0|
		3.batch||FAILED|$step|9:0|50000K
		4|$job|1:0|
		4.batch||FAILED|$step|1:0|181572K
	EOF
	assert_equal "$(query '.tables.jobs | sort_by(.id) | map(.state)' jobs --all --db jobs.psv)" \
		'["OUT_OF_MEMORY","OUT_OF_MEMORY","FAILED","FAILED"]'
}

@test "a mail lists only jobs of the findings that it tells of" {
	export MUSTER_NOW=2026-03-10T12:00:00
	muster outreach --demo --email --json >mails.json
	muster waste --demo --table jobs --json >flagged.json
	strays=$(jq -c --slurpfile flagged flagged.json '
		($flagged[0].tables.jobs | map({key: "\(.id) \(.rule)", value: true}) | from_entries) as $is_flagged
		| (.tables.recipients | map({key: .user, value: (.rules // "" | split(","))}) | from_entries) as $rules
		| [.tables.mails[] | .user as $user | .text | scan("(?m)^    ([0-9_]+) +20[0-9][0-9]-")[0] as $id
			| any($rules[$user][]; $is_flagged["\($id) \(.)"])] | [length > 50, all]' mails.json)
	assert_equal "$strays" '[true,true]'
}

@test "report pi and waste call the same hours wasted" {
	local hours='map(select(.wasted_gpu_hours > 0) | [.user, (.wasted_gpu_hours * 1000 | round)]) | sort'
	for options in '-A vision' '-A nlp --days-back 20 --min-elapsed 2h'; do
		read -ra options <<<"$options"
		wasted=$(query ".tables.people | $hours" waste --demo "${options[@]}")
		assert_has "$wasted" '["'
		assert_equal "$(query ".tables.gpu | $hours" report pi --demo "${options[@]}")" "$wasted"
		assert_near "$(query '[.tables.trend[].wasted_gpu_hours] | add' report pi --demo "${options[@]}")" \
			"$(query '.tables.totals[0].wasted_gpu_hours' waste --demo "${options[@]}")"
	done
}

@test "submit refuses exactly what why says can never start" {
	local refused=0
	for request in '--gpus 1' '--gpus 1 --qos frozen' '--gpus 99' '--gpus 1 --time 99d' '--gpus 2 --gpu-type v100' '--gpus 1 --mem 9T'; do
		read -ra options <<<"$request"
		never=$(query '.tables.reasons[0].explanation | test("never|cannot start until")' why --demo "${options[@]}")
		run muster submit --demo "${options[@]}" -- true
		assert_equal "$request $([[ $status == 1 && $output == *'could never start'* ]] && echo true || echo false)" "$request $never"
		((refused += status)) || true
	done
	assert_equal $refused 4
}

@test "the demo's profiled jobs have the energy, nodes and GPU use of their own summaries" {
	local gpus='[.tables.gpus[] | [.node, (.gpu | tonumber), ((.gpu_pct // .util_pct) | round)]]'
	assert_equal "$(query "$gpus" job --demo 900002)" "$(query "$gpus" plot --demo -j 900002)"
	assert_equal "$(query "$gpus | .[3][2]" job --demo 900002)" 0
	for id in 900001 900002; do
		assert_near "$(query '.tables.jobs[0].energy_kwh' plot --demo -j $id)" \
			"$(query '.tables[][0].kwh' sql --demo "SELECT energy_j / 3.6e6 AS kwh FROM jobs WHERE id = '$id'")"
	done
}

@test "every view of the demo calls the same GPUs idle" {
	local listed='[.[] | select(.idle_gpus > 0) | [.id, .idle_gpus]] | sort' idle total id
	idle=$(query ".tables.idle | $listed" waste --now --demo)
	total=$(jq 'map(.[1]) | add' <<<"$idle")
	((total > 3))
	assert_equal "$(query ".tables.jobs | $listed" jobs --demo)" "$idle"
	assert_equal "$(query '[.tables.holders, .tables.node_use | map(.idle_gpus) | add]' who --demo)" "[$total,$total]"
	assert_equal "$(query '.tables.nodes | map(.idle_gpus) | add' nodes --demo)" "$total"
	id=$(jq -r '.[0][0]' <<<"$idle")
	assert_equal "$(query '[.tables.gpus[] | select(.state == "idle")] | length' job "$id" --demo)" "$(jq '.[0][1]' <<<"$idle")"
	assert_fails 2 'no mail is sent from --demo' outreach --now --demo --send
}
