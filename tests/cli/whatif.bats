#!/usr/bin/env bats
# `muster whatif`, on histories small enough to work out by hand, a real Slurm's, and a public trace.
# shellcheck disable=SC2154,SC2030,SC2031
load ../support/common
load ../support/history
load ../support/serve

DAY=1767225600 # 2026-01-01

setup() {
	isolate
	export MUSTER_NOW=2026-01-03T00:00:00Z MUSTER_CONFIG=$PWD/site.yaml
	echo 'node_shapes: {gpu1: {cpus: 16, memory: 64G, gpus: 4, gpu_type: a100, partitions: gpu}}' >site.yaml
	echo 'JobID|User|Account|QOS|Partition|State|Submit|Eligible|Start|End|TimelimitRaw|NodeList|AllocTRES' >jobs.psv
}
teardown() { serve_stop; }

# job ID USER GPUS SUBMIT START END [ELIGIBLE]: times in hours. A user's account is USER-lab.
job() {
	printf '%s|%s|%s-lab|normal|gpu|COMPLETED|%s|%s|%s|%s|%s|gpu1|cpu=2,mem=8G,node=1,gres/gpu=%s\n' "$1" "$2" "$2" \
		$((DAY + $4 * 3600)) $((DAY + ${7:-$4} * 3600)) $((DAY + $5 * 3600)) $((DAY + $6 * 3600)) $((($6 - $5) * 120)) "$3" >>jobs.psv
}

# Four jobs that each take the node for an hour.
queue() { job 1 ann 4 0 0 1 && job 2 ann 4 0 1 2 && job 3 bo 4 0 2 3 && job 4 bo 4 0 3 4; }

# means OPTION...: the mean waits of the record, the replay and the changed replay, in hours.
means() { query '[.tables.scenarios[].mean_wait_h]' whatif --db jobs.psv --policy easy "$@"; }

@test "a node more halves the queue, and the answer says who gains" {
	queue
	assert_equal "$(query '.tables.scenarios | map([.scenario, .jobs, .mean_wait_h, .median_wait_h, (.p90_wait_h * 100 | round), .gpus_held_pct])' \
		whatif --db jobs.psv --policy easy --add-nodes 1)" \
		'[["recorded",4,1.5,1.5,270,100],["replayed",4,1.5,1.5,270,100],["changed",4,0.5,0.5,100,50]]'
	run --separate-stderr muster whatif --db jobs.psv --policy easy --add-nodes 1:A100
	assert_has "${lines[0]}" 'With 1 more node of 4 a100 GPUs, the mean wait would fall from 1.5 hours to 30 minutes ('
	assert_has "$output" 'Who gains: bo-lab (1.5 hours less a job), ann-lab (30 minutes less a job).'
	assert_has "$stderr" 'People submit more'
	assert_equal "$(means)" '[1.5,1.5,1.5]'
}

@test "added nodes may have a shape, or belong to one account" {
	queue
	assert_equal "$(means --add-nodes 1:gpus=12)" '[1.5,1.5,0]'
	assert_equal "$(means --add-nodes 3:gpu1 --for-account ann-lab)" '[1.5,1.5,0.25]'
	run muster whatif --db jobs.psv --add-nodes 1:partition=other
	assert_has "$output" 'No job ran on the added nodes'
	sed -i 's/gpu1/"gpu[1-3]"/' site.yaml
	assert_equal "$(means --remove-nodes 1)" '[1.5,0.25,0.5]'
	assert_equal "$(means --remove-nodes 'gpu[1-2]')" '[1.5,0.25,1.5]'
}

@test "caps, time limits and the load change the waits" {
	job 1 ann 1 0 0 2 && job 2 ann 1 0 0 2 && job 3 bo 2 0 0 2
	assert_equal "$(means --cap qos=normal,jobs=1)" '[0,0,2]'
	assert_near "$(means --cap account=ann-lab,gpus=1 | jq '.[2]')" 0.6667
	assert_equal "$(means --cap qos=normal,per=user,jobs=1 --cap user=ann,jobs=none)" '[0,0,0]'
	# In pieces of an hour the three take turns, and end after 4, 5 and 6 hours.
	assert_equal "$(means --cap qos=normal,jobs=1 --time-limit gpu=1h)" '[0,0,3]'
	assert_equal "$(query '.tables.scenarios[2] | [.jobs, .mean_wait_h]' whatif --db jobs.psv --load 2)" '[6,1]'
}

@test "a job that a change shuts out is no gain" {
	job 1 ann 1 0 0 2 && job 2 bo 4 0 2 3
	run --separate-stderr muster whatif --db jobs.psv --cap user=bo,gpus=1
	assert_has "${lines[0]}" '1 job could not run at all; for the others, the mean wait would stay at 0 seconds.'
	assert_has "$output" 'Who gains: no account'
	assert_has "$output" 'Who loses: bo-lab (1 job could not run).'
	# With only a small node left nobody waits, but that is not the best of the sweep.
	echo 'node_shapes: {gpu1: {cpus: 16, gpus: 4, gpu_type: a100}, gpu2: {cpus: 2, gpus: 1, gpu_type: a100}}' >site.yaml
	assert_equal "$(query '[[.tables.sweep[].shut_out], .tables.scenarios[2].jobs]' whatif --db jobs.psv --remove-nodes gpu1 --sweep 2:gpu1)" '[[1,0,0],2]'
}

@test "the order is by age where only that matches the record" {
	# By fair share, bo's short jobs would pass ann's long one.
	job 1 ann 4 0 0 2 && job 2 ann 4 0 2 12 && job 3 bo 4 1 12 13 && job 4 bo 4 1 13 14
	assert_equal "$(query '[.tables.scenarios[].mean_wait_h]' whatif --db jobs.psv --policy fair-share)" '[6.25,1.75,1.75]'
	assert_equal "$(query '[.tables.scenarios[].mean_wait_h]' whatif --db jobs.psv --add-nodes 1)" '[6.25,6.25,0.75]'
	assert_has "$(query .notes whatif --db jobs.psv)" 'in order of age'
}

@test "jobs come when they are eligible, and earlier work is there when the window opens" {
	job 1 ann 4 0 0 12 && job 2 bo 4 5 12 13 && job 3 bo 4 0 13 14 11
	echo "4|bo|bo-lab|normal|gpu|CANCELLED|$((DAY + 40000))|$((DAY + 40000))|None|$((DAY + 41000))|60||" >>jobs.psv
	assert_equal "$(query '.tables.scenarios[1] | [.jobs, .mean_wait_h, .not_replayed]' whatif --db jobs.psv --since '2026-01-01 10:00')" '[2,4.5,1]'
}

@test "an array keeps the throttle that its waiting range showed" {
	echo "7_[0-1%1]|ann|ann-lab|normal|gpu|PENDING|$DAY|$DAY|Unknown|Unknown|120||" >>jobs.psv
	muster ingest jobs.psv
	sed -i 2d jobs.psv
	job 7_0 ann 1 0 0 1 && job 7_1 ann 1 0 1 2
	muster ingest jobs.psv
	assert_equal "$(query '[.tables.scenarios[].mean_wait_h]' whatif --add-nodes 1)" '[0.5,0.5,0.5]'
}

@test "a poor match leads the answer, which then gives only a ratio" {
	job 1 ann 4 0 0 1 && job 2 ann 4 0 9 10
	run --separate-stderr muster whatif --db jobs.psv --add-nodes 1
	assert_has "${lines[0]}" 'matches the record poorly: its mean wait is 30 minutes, and the recorded one 4.5 hours'
	assert_has "${lines[1]}" 'less than a tenth as long as in the replay'
}

@test "a sweep finds the knee, and sets the cost beside the hours saved" {
	queue
	echo 'prices: {currency: EUR, gpu_types: {a100: 2}}' >>site.yaml
	assert_equal "$(query '.tables.sweep | map([.gpus_added, .mean_wait_h, .hours_saved, .cost])' whatif --db jobs.psv --policy easy --sweep 4)" \
		'[[0,1.5,0,0],[4,0.5,4,32],[8,0.25,5,64],[12,0,6,96],[16,0,6,128]]'
	run muster whatif --db jobs.psv --policy easy --sweep 4
	assert_has "$output" 'The knee is at 2 more nodes'
	assert_has "$output" 'costs 64.00 EUR more over these 4h, and saves 5.0 hours of waiting: 12.80 EUR for each'
}

@test "taking out the waste frees the GPU hours that waste counts" {
	export MUSTER_CONFIG=/dev/null
	local window=(--demo --since 2020-01-01) used wasted
	used=$(query '.tables.totals[0].gpu_hours' report usage "${window[@]}")
	wasted=$(query '.tables.totals[0].wasted_gpu_hours' waste "${window[@]}")
	assert_near "$(query '.tables.scenarios | 1 - .[2].gpus_held_pct / .[1].gpus_held_pct' whatif "${window[@]}" --policy easy --cut-waste 100)" \
		"$wasted / $used" 0.005
}

@test "the demo's replay matches its record, and gives the same answer each time" {
	export MUSTER_CONFIG=/dev/null
	muster whatif --demo --days-back 10 --load 1.1 >first
	muster whatif --demo --days-back 10 --load 1.1 | cmp - first
	assert_has "$(muster whatif --demo | head -n 1)" 'The replay matches the record within'
}

@test "over HTTP it is for staff" {
	configure_roles
	serve_start --demo
	local view='/api/v1/whatif?days-back=3&add-nodes=2:a100'
	assert_equal "$(get_as sam "$view" | jq -c .tables.scenarios)" "$(query .tables.scenarios whatif --demo --days-back 3 --add-nodes 2:a100)"
	assert_equal "$(status_of get_as pia "$view")" 403
}

# predicts RUN OPTION...: from the first run alone, the mean wait of that run within a fifth.
predicts() {
	local trial=${SLURM_TRIAL:-$FIXTURES/trial} real_s predicted_s
	real_s=$(jq -Rn '[inputs | split("|")] | .[1:] | map([.[8, 9] + "Z" | fromdate] | .[1] - .[0]) | add / length' "$trial/$1.psv")
	predicted_s=$(query '.tables.scenarios[2].mean_wait_h * 3600' whatif --all --db "$trial/as-it-is.psv" --from "$trial/capture" "${@:2}")
	printf '# %s: %.1f s, predicted %.1f s\n' "$1" "$real_s" "$predicted_s" >&3
	assert_near "$predicted_s / $real_s" 1 0.2
}

# The histories are from tests/optional/slurm-trial.
@test "one run on a real Slurm predicts the runs with a node more and with a cap raised" {
	export MUSTER_CONFIG=/dev/null
	predicts as-it-is
	predicts node-more --add-nodes 1:gpu04
	predicts cap-raised --cap qos=trial,gpus=8
}

@test "what is wrong or missing is named" {
	queue
	assert_fails 2 "no node or type of GPU is called 'a10'" whatif --db jobs.psv --add-nodes 1:a10
	assert_fails 2 'above the limit' whatif --db jobs.psv --add-nodes 999999999
	assert_fails 2 'only 1 node like gpu1' whatif --db jobs.psv --remove-nodes 2
	assert_fails 2 "no user 'anne'; did you mean 'ann'?" whatif --db jobs.psv --cap user=anne,gpus=1
	assert_fails 2 'needs a holder and a resource' whatif --db jobs.psv --cap gpus=1
	assert_fails 2 'above 0' whatif --db jobs.psv --load 0
	assert_fails 2 'not a range' whatif --db jobs.psv --sweep 4-2
	MUSTER_CONFIG=/dev/null assert_fails 1 'as in node_shapes: {' whatif --db jobs.psv
}

@test "a trace in the Standard Workload Format is a history, and its header the machine" {
	export MUSTER_CONFIG=/dev/null
	muster ingest "$FIXTURES/history/small.swf"
	assert_equal "$(rows 'SELECT id, user, state, wait_s, nodes, cpus, time_limit_s, cpu_time_s FROM runs ORDER BY id')" \
		'1,1,COMPLETED,0,2,8,7200,14404 2,2,FAILED,3600,2,8,3600, 3,1,COMPLETED,7140,1,4,, 4,3,CANCELLED,,0,0,60,'
	assert_equal "$(rows 'SELECT cluster, count(*), sum(cpus) FROM node_shapes GROUP BY ALL')" 'Example Mark II,2,8'
	assert_equal "$(query '[.tables.scenarios[].mean_wait_s]' whatif --policy easy --add-nodes 2)" '[3580,3580,1180]'
	sed 's/ 7200 / x /' "$FIXTURES/history/small.swf" >bad.swf
	assert_fails 1 "line 8: 'x' is not a figure" ingest --strict bad.swf
}

@test "on KTH's trace, the textbook policy gives the waits of another implementation" {
	need_public_samples
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "it has run on the plain build"
	export MUSTER_CONFIG=/dev/null
	local trace=$PUBLIC_SAMPLES/traces/kth-sp2-1996.swf.gz
	assert_equal "$(query '[.tables.scenarios[] | .jobs, .mean_wait_s]' whatif --db "$trace" --policy easy --add-nodes 25)" \
		'[28489,15390,28489,6856,28489,2136]'
}

@test "on KTH's trace, the default model is within a factor of 1.5 of the record" {
	need_public_samples
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "it has run on the plain build"
	export MUSTER_CONFIG=/dev/null
	assert_near "$(query '.tables.scenarios[1].mean_wait_s' whatif --db "$PUBLIC_SAMPLES/traces/kth-sp2-1996.swf.gz") / 15390" 1 0.333
}
