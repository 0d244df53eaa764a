#!/usr/bin/env bats
# The thresholds of each rule are tested in unit/waste_rules_test.c.
load ../support/common
load ../support/waste

setup() {
	isolate
	export MUSTER_NOW=2026-03-10T12:00:00
}

@test "harm is the wasted hours during which other people's eligible jobs waited for that GPU" {
	{
		sacct_header
		# ann wastes all of 2 GPUs for 10 hours, and of an A100 and a V100 for 4. One byte, as
		# sacct's zero for several GPUs proves nothing.
		ran ann a100=2 02T00:00 02T10:00 1
		ran ann a100=1,v100=1 03T00:00 03T04:00 1
		# Others wait from 1:00 to 4:00, and from 9:00 on: 4 hours of 2 GPUs.
		submit=02T00:00 eligible=02T01:00 ran bob a100=1 02T03:00 02T04:00 70G
		waited bob gres/gpu:a100=1 02T02:00 02T02:00 02T02:30
		submit=02T02:00 ran cat a100=1 02T04:00 02T05:00 70G
		waited dan gres/gpu=1 02T09:00 02T09:00 02T12:00
		# For one hour of the V100.
		submit=03T01:00 ran eve v100=1 03T02:00 03T03:00 15G
		# No harm: her own wait, a held job, another type, a scheduling cycle, a later wait.
		waited ann gres/gpu:a100=1 02T00:00 02T00:00 02T10:00
		waited fay gres/gpu:a100=1 02T00:00 never 02T10:00
		submit=02T05:00 ran gus v100=1 02T08:00 02T09:00 15G
		submit=02T06:00 ran hal a100=1 02T06:01 02T07:00 70G
		waited ivy gres/gpu:a100=1 02T10:00 02T10:00 02T11:00
		# sam wastes more, but while nobody waits.
		ran sam a100=4 08T00:00 08T23:00 1
	} >jobs.psv
	local options=(waste --db jobs.psv --rule low-gpu-memory --min_wasted_jobs=1)
	local figures='[.tables.findings[] | [.user, .jobs, (.wasted_gpu_hours, .contended_gpu_hours | . * 100 | round / 100), .people_waiting]]'
	assert_equal "$(query "$figures, [.tables.jobs[].contended_gpu_hours * 100 | round / 100]" "${options[@]}")" \
		'[["ann",2,28,9,4],["sam",1,92,0,0]]'$'\n''[1,8,0]'
	# Filters and a window's end do not hide those who waited.
	assert_equal "$(query "$figures" "${options[@]}" --user ann --until '2026-03-02 00:30')" '[["ann",1,20,8,3]]'
	# A job that has been pending since before the window waits through all of it.
	echo '999|w|joy|lab|gpu|normal|PENDING|2026-02-01T00:00:00|2026-02-01T00:00:00|Unknown|Unknown|cpu=1,gres/gpu:a100=1,node=1||' >>jobs.psv
	assert_equal "$(query "$figures" "${options[@]}" --since 2026-03-08)" '[["sam",1,92,92,1]]'
	muster ingest jobs.psv
	assert_equal "$(query "$figures" waste "${options[@]:3}" --since 2026-03-08)" '[["sam",1,92,92,1]]'
	# A narrow terminal keeps the evidence.
	assert_has "$(COLUMNS=80 muster "${options[@]}" --user ann)" EVIDENCE
}

@test "a history of one person leaves harm unknown, and rules name the data that they lack" {
	{ sacct_header && small_jobs ann 02; } >jobs.psv
	muster waste --db jobs.psv --json >answer.json 2>notes
	assert_equal "$(jq -c '.tables.findings[] | [.user, .account, .rule, .jobs, .gpu_hours, .contended_gpu_hours, .people_waiting, .evidence]' answer.json)" \
		'["ann","lab","low-gpu-memory",3,3,null,null,"used 5% of their GPU memory"]'
	assert_equal "$(jq -c '.tables.rules[] | select(.rule == "excess-time-limit") | [.people, .lacks]' answer.json)" '[null,"time limits"]'
	assert_has "$(<notes)" 'Harm is unknown'
	assert_has "$(<notes)" 'Cannot run oversized-gpu, low-gpu-utilization: these jobs lack mean GPU utilization.'
}

@test "thresholds come from Unity's options, --threshold and the configuration" {
	{ sacct_header && small_jobs ann 02 && ran bob v100=1 02T01:00 02T02:00 15G; } >jobs.psv
	flagged() { query '[.tables.findings[] | .user, .option]' waste --db jobs.psv --rule low-gpu-memory "$@" 2>/dev/null; }
	# Three jobs leave 76 GiB each.
	assert_equal "$(flagged --min_wasted_gb 228 --memory_threshold=5.1 --days_back 9)" '["ann","--gpus=v100:1"]'
	assert_equal "$(flagged --min_wasted_gb 228.1)" '[]'
	assert_equal "$(flagged --threshold low-gpu-memory.memory_threshold=5)" '[]'
	echo 'waste: {rules: {low-gpu-memory: {thresholds: {min_wasted_jobs: 4}}}}' >config.yaml
	assert_equal "$(flagged --config config.yaml)" '[]'
	assert_has "$(muster waste --list-rules --config config.yaml)" 'At least 4 jobs'
	assert_fails 2 "did you mean 'idle-gpus'" waste --db jobs.psv --rule idle-gpu
	assert_fails 2 'it has gpu_pct' waste --db jobs.psv --threshold idle-gpus.pct=1
	assert_fails 2 'RULE.NAME=NUMBER' waste --db jobs.psv --threshold 5
	echo 'waste: {rules: {low-gpu-memory: {thresholds: {jobs: 4}}}}' >config.yaml
	assert_fails 1 "config.yaml: waste.rules: low-gpu-memory has no threshold 'jobs'" waste --config config.yaml
}

@test "exemptions spare jobs, and a person's jobs stay under their own accounts" {
	{
		sacct_header
		small_jobs ann 02 && account=zoo ran ann a100=1 03T00:00 03T09:00 4G
		small_jobs bob 02 && account=class small_jobs cat 02 && qos=scavenge small_jobs dan 02
	} >jobs.psv
	cat >config.yaml <<-'EOF'
		waste:
		  exempt: {users: [bob], accounts: [class]}
		  rules: {low-gpu-memory: {exempt: {qos: scavenge}}}
	EOF
	assert_equal "$(query '[.tables.findings[] | .user, .account, .jobs]' waste --db jobs.psv --config config.yaml)" '["ann","zoo,lab",4]'
	echo 'waste: {exempt: {partitions: gpu}}' >config.yaml
	assert_equal "$(query '.tables.findings' waste --db jobs.psv --config config.yaml --rule low-gpu-memory)" '[]'
}

@test "a site's rule is one SELECT, and nothing else" {
	{ sacct_header && small_jobs ann 02 && name=mine ran bob a100=2 02T01:00 02T04:00 70G; } >jobs.psv
	site_rule() { jq -n --arg sql "$1" '{waste: {rules: {mining: {sql: $sql, evidence: "mined coins"}}}}' >config.yaml; }
	local options=(waste --db jobs.psv --config config.yaml --rule mining)
	site_rule "SELECT id, user, gpu_hours / 2 AS wasted_gpu_hours FROM jobs WHERE name = 'mine'; -- if so"
	assert_equal "$(query '.tables.findings[] | [.user, .rule, .gpu_hours, .wasted_gpu_hours, .evidence]' "${options[@]}")" \
		'["bob","mining",6,3,"mined coins"]'
	for sql in "COPY (SELECT 1) TO 'written'" "SELECT id, user FROM jobs; COPY (SELECT 1) TO 'written'" 'SELEC 1'; do
		site_rule "$sql"
		assert_fails 1 "rule 'mining'" "${options[@]}"
	done
	[[ ! -e written ]]
	site_rule 'SELECT id FROM jobs'
	assert_fails 1 'must give the columns id and user' "${options[@]}"
}

@test "the demo's careless users are found, and a job counts once in the totals" {
	muster waste --demo --json >answer.json
	for finding in crane:never-used-gpu wolf:idle-gpus curlew:unused-nodes mole:idle-interactive moose:serial-code; do
		assert_has "$(jq -r '.tables.findings[] | "\(.user):\(.rule)"' answer.json)" "$finding"
	done
	assert_near "$(jq '.tables.totals[0].wasted_gpu_hours' answer.json)" \
		"$(jq '.tables.jobs | group_by([.id, .start_time]) | map(map(.wasted_gpu_hours) | max) | add' answer.json)"
}

@test "evidence of one GPU is in the singular" {
	assert_has "$(query '.tables.findings[].evidence' waste --demo --user newt)" 'held 1 GPU on each'
}

@test "a site's rule reads the history, and no other file" {
	{ sacct_header && small_jobs ann 09; } >jobs.psv
	muster ingest jobs.psv --store store
	muster export --store store -o jobs.parquet
	printf 'id,user\n1,ann\n' >private.csv
	echo "waste: {rules: {a: {sql: SELECT * FROM jobs}, b: {sql: SELECT * FROM all_runs}}}" >good.yaml
	echo "waste: {rules: {nosy: {sql: \"FROM read_csv('private.csv')\"}}}" >nosy.yaml
	for source in --db=jobs.psv --db=jobs.parquet --store=store; do
		assert_equal "$(query '[.tables.findings[].jobs]' waste "$source" --all --config good.yaml --rule a,b)" '[3,3]'
		assert_fails 1 'file system operations are disabled' waste "$source" --all --config nosy.yaml
	done
}

@test "waste costs its hours at the price of their type and time, and a requeued job counts once" {
	{
		sacct_header
		ran ann a100=2 02T00:00 02T10:00 1
		state=REQUEUED ran ann a100=1 06T00:00 06T01:00 1
		JOB_ID=$((JOB_ID - 1))
		ran ann a100=1 06T02:00 06T05:00 1
		ran ann v100=1 07T00:00 07T05:00 1
	} >jobs.psv
	echo 'prices: {currency: EUR, gpu_types: {a100: 1.5}, changes: [{from: 2026-03-05, gpu_types: {a100: 2}}]}' >prices.yaml
	local options=(waste --db jobs.psv --rule low-gpu-memory --min_wasted_jobs=1)
	# 20 hours at 1.50 and 4 at 2.00; the V100 has no price.
	assert_equal "$(query '[.tables | .findings, .people, .totals | .[0] | [.jobs, (.wasted_cost * 100 | round)]] | unique' \
		"${options[@]}" --config prices.yaml)" '[[3,3800]]'
	run muster "${options[@]}" --config prices.yaml
	assert_has "$output" 'cost 38.00 EUR'
	assert_has "$output" 'leaves out 5.0 GPU hours'
	assert_equal "$(query '[.tables | .findings, .people, .totals | .[0].wasted_cost]' "${options[@]}")" '[null,null,null]'
}
