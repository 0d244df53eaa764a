#!/usr/bin/env bats
# Budgets, worked out by hand. tests/cluster/slurm_why.bats has those of a real Slurm.
# shellcheck disable=SC2154
load ../support/common
load ../support/jobs
load ../support/serve
load ../support/slurm

# In bio, bob has held a GPU since New Year (1,416 hours) and ann two for the last week (336 hours).
# So the last 14 days took 48 hours each.
setup() {
	isolate
	export MUSTER_NOW=2025-03-01T00:00:00Z MUSTER_CONFIG=$PWD/config.yaml
	job_rows '1 bob bio 2025-01-01T00:00 1416 1' '2 ann bio 2025-02-22T00:00 168 2' '3 cy geo 2025-02-01T00:00 10 1' >jobs.psv
	budgets 'bio: {gpu_hours: 2232, from: 2025-01-01, until: 2026-01-01}'
}

teardown() { serve_stop; }

budgets() { echo "budgets: {$1}" >config.yaml; }
FIGURES='[.tables.budgets[] | [.account, .resource, .limit, .used, .left, .runs_out]]'
figures() { query "$FIGURES" budget --db jobs.psv "$@"; }

# scheduler SETTING...: a Slurm with bio and geo under science, whose assoc_mgr prints the file limits.
scheduler() {
	slurm_stand_ins '[{"JobID": 9, "JobArrayID": 9, "UserName": "ann", "Account": "bio", "State": "PENDING", "Reason": "Priority",
		"Partition": "gpu", "NumNodes": 1, "NumCPUs": 1, "tres-per-job": "gres/gpu:2", "TimeLimit": "10:00:00"}]' \
		'[{"NodeList": "a1", "Partition": "gpu*", "StateComplete": "idle", "CPUsState": "0/64/0/64", "Gres": "gpu:a100:4"}]'
	printf '%s\n' 'ClusterName = c' 'SLURM_VERSION = 24.11.5' 'AccountingStorageType = accounting_storage/slurmdbd' \
		'AccountingStorageEnforce = limits' "$@" >settings
	touch limits
	stand_in scontrol <<-SCRIPT
		case \$* in *config*) cat $PWD/settings ;; *assoc_mgr*) cat $PWD/limits ;; esac
	SCRIPT
	stand_in sacctmgr <<-SCRIPT
		[[ \$* != *assoc* ]] || printf 'c|%s|%s||%s|||||||||\n' science '' root bio '' science geo '' science bio $(id -un) ''
	SCRIPT
}

# limit_of_bio LIMIT_HOURS USED_HOURS
limit_of_bio() { echo "ClusterName=c Account=bio UserName= Partition= GrpTRESMins=gres/gpu=$(($1 * 60))($(($2 * 60)))" >limits; }

@test "a budget has its use, its burn rate, its end and its spenders" {
	assert_equal "$(query "$FIGURES, [.tables.spenders[] | [.user, .used]]" budget --db jobs.psv)" \
		'[["bio","gpu_hours",2232,1752,480,"2025-03-11T00:00:00Z"]]'$'\n''[["bob",1416],["ann",336]]'
	run muster budget --db jobs.psv
	assert_has "$output" 'bio has 480 of its 2,232 GPU hours left. At 48 a day it runs out on 2025-03-11, before'
	assert_has "$output" 'What is left of the budget of bio'
}

@test "a budget may last, be spent, renew itself, or be in money" {
	budgets 'bio: {gpu_hours: 2232, from: 2025-01-01, until: 2025-03-10}, geo: {cpu_hours: 50, period: quarter}'
	assert_equal "$(figures)" '[["bio","gpu_hours",2232,1752,480,null],["geo","cpu_hours",50,10,40,null]]'
	assert_equal "$(figures geo)" '[["geo","cpu_hours",50,10,40,null]]'
	budgets 'bio: {gpu_hours: 240, from: 2025-01-01}'
	assert_equal "$(figures)" '[["bio","gpu_hours",240,1752,-1512,"2025-01-11T00:00:00Z"]]'
	# January's 744 hours at 2 and February's 1,008 at 3; then 144 a day.
	budgets 'bio: {cost: 4800, period: 2025}'
	assert_equal "$(figures)" '[["bio","cost",4800,null,null,null]]'
	echo 'prices: {gpu_hour: 2, changes: [{from: 2025-02-01, gpu_hour: 3}]}' >>config.yaml
	assert_equal "$(figures)" '[["bio","cost",4800,4512,288,"2025-03-03T00:00:00Z"]]'
}

@test "a budget that makes no sense is refused, and one of an unknown account is remarked on" {
	budgets 'bio: {from: 2025-01-01}'
	assert_fails 1 'budgets.bio needs gpu_hours, cpu_hours or cost' budget --db jobs.psv
	budgets 'bio: {gpu_hours: 1, from: 2025-02-01, until: 2025-01-01}'
	assert_fails 1 'budgets.bio: from must be before until' budget --db jobs.psv
	budgets 'bio: {gpu_hours: 1, period: fortnight}'
	assert_fails 1 "not 'fortnight'" budget --db jobs.psv
	budgets 'Bio: {gpu_hours: 1}'
	assert_has "$(query .notes budget --db jobs.psv)" 'The budget of Bio: no job of its account'
}

@test "a few hours of history give no forecast" {
	job_rows '1 bob bio 2025-02-28T21:00 3 8' >jobs.psv
	assert_equal "$(query '.tables.budgets[0] | [.used, .per_day, .runs_out]' budget --db jobs.psv)" '[24,null,null]'
}

@test "a parent's budget counts its children's jobs, and what waiting jobs commit" {
	scheduler
	muster ingest jobs.psv
	budgets 'science: {gpu_hours: 9000}, geo: {gpu_hours: 100}'
	assert_equal "$(query '[.tables.budgets[] | [.account, .used, .waiting]]' budget)" '[["science",1762,20]]'
}

@test "the forecast of the scheduler's budget follows its decay and its resets" {
	local end='.tables.budgets[0] | [.runs_out[:10]?, .until]'
	muster ingest jobs.psv
	: >config.yaml
	# Use tends to 48 x 7 / ln 2 = 485 hours, and passes 400 after 7 x log2(385 / 85) = 15.3 days.
	scheduler 'PriorityDecayHalfLife = 7-00:00:00'
	limit_of_bio 400 100
	assert_equal "$(query "$end" budget)" '["2025-03-16",null]'
	limit_of_bio 500 100
	assert_equal "$(query "$end" budget)" '[null,null]'
	scheduler 'PriorityDecayHalfLife = 00:00:00' 'PriorityUsageResetPeriod = MONTHLY'
	assert_equal "$(query "$end" budget)" '["2025-03-09","2025-04-01T00:00:00Z"]'
	scheduler 'PriorityDecayHalfLife = 00:00:00' 'PriorityUsageResetPeriod = WEEKLY'
	assert_equal "$(query "$end" budget)" '[null,"2025-03-02T00:00:00Z"]'
	scheduler 'PriorityType = priority/basic'
	assert_equal "$(query '.tables.budgets[0] | [.limit, .used, .enforced]' budget)" '[500,null,false]'
}

@test "why and submit tell of a spent budget" {
	muster ingest jobs.psv
	scheduler
	budgets 'bio: {gpu_hours: 240}'
	assert_has "$(query .notes why --gpus 1)" 'bio has spent its budget: 1,752 of 240 GPU hours'
	limit_of_bio 100 100
	stand_in sbatch <<<'echo 1'
	assert_fails 1 'account bio has a budget of 6,000 GPU minutes, with 6,000 spent' submit --gpus 1 -- true
}

@test "report pi has the totals of report usage, with cost and budget" {
	local totals='.tables.totals[0] | [.jobs, .cpu_hours, .gpu_hours, .cost]' february=(--db jobs.psv -A bio --period 2025-02)
	echo 'prices: {gpu_hour: 2}' >>config.yaml
	assert_equal "$(query "$totals" report usage "${february[@]}")" '[2,840,1008,2016]'
	assert_equal "$(query "($totals), [.tables.members[] | [.user, .cost]], .tables.budgets[0].left" report pi "${february[@]}" | paste -sd ' ')" \
		'[2,840,1008,2016] [["bob",1344],["ann",672]] 480'
}

@test "a PI's mail warns of a budget that ends within a month" {
	echo $'pis: {bio: pat, geo: pam}\noutreach: {sender: staff@example.org, domain: example.org, pi_summary: true}' >>config.yaml
	muster outreach --db jobs.psv --out-dir drafts
	assert_equal "$(ls drafts)" pat+pi.eml
	assert_has "$(<drafts/pat+pi.eml)" 'bio has 480 of its 2,232 GPU hours left'
}

@test "a viewer sees the budgets of the accounts that they lead, and a member only the scheduler's totals" {
	local member
	seen_by() { get_as "$1" "/api/v1/$2" | jq -c '[[.tables.budgets[] | [.account, .used]], [.tables.spenders[]?.user]]'; }
	member=$(id -un)
	muster ingest jobs.psv
	scheduler
	limit_of_bio 400 100
	echo 'ClusterName=c Account=bio UserName=bob(7) Partition= GrpTRESMins=gres/gpu=N(6000)' >>limits
	configure_roles
	sed -i s/vision/geo/ roles.yaml
	echo 'budgets: {science: {gpu_hours: 99000}, geo: {gpu_hours: 100}}' >>roles.yaml
	serve_start
	await_snapshot
	assert_equal "$(seen_by sam 'budget?all=true')" '[[["bio",100],["science",1762],["geo",10]],["bob","bob","ann","cy","cy"]]'
	assert_equal "$(seen_by pia 'budget?all=true')" '[[["geo",10]],["cy"]]'
	assert_equal "$(seen_by pia 'budget?account=bio')" '[[],[]]'
	assert_equal "$(seen_by pia 'report/pi?account=geo')" '[[["geo",10]],[]]'
	assert_equal "$(seen_by "$member" budget)" '[[["bio",100]],[]]'
	assert_equal "$(seen_by stranger 'budget?all=true')" '[[],[]]'
	serve_stop
	scheduler 'PrivateData = usage'
	limit_of_bio 400 400
	serve_start
	await_snapshot
	assert_equal "$(seen_by "$member" budget)" '[[],[]]'
	assert_has "$(get_as sam '/api/v1/why?gpus=1&account=bio')" '24,000 spent'
	assert_lacks "$(get_as "$member" '/api/v1/why?gpus=1&account=bio' --fail)" '24,000 spent'
}
