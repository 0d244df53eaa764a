#!/usr/bin/env bats
# A period beside the one before. tests/cli/outreach.bats has its mail.
load ../support/common
load ../support/jobs
load ../support/waste

# In the week of 3 February ann holds a GPU throughout. In the next she holds two, and bob, who is
# new, has a job that fails.
setup() {
	isolate
	export MUSTER_NOW=2025-02-18T00:00:00Z
	job_rows '1 ann bio 2025-01-27T00:00 168 1' '2 ann bio 2025-02-03T00:00 168 1' '3 ann bio 2025-02-10T00:00 168 2' \
		'4 bob geo 2025-02-11T00:00 21 4 FAILED' >jobs.psv
}

figure() { query ".tables.summary[] | select(.figure == \"$1\") | [.value, .previous, .change_pct]" report summary --db jobs.psv "${@:2}"; }

@test "last week stands beside the week before, led by what changed most" {
	assert_equal "$(query '[.tables.summary[] | select(.figure | test("^(gpu_hours|new_users|gpus_held|failed_.*|wasted.*)$")) | [.[]][:4]]' report summary --db jobs.psv)" \
		"$(jq -c . <<<'[["gpu_hours",420,168,150], ["new_users",1,0,null], ["gpus_held",2.5,1,150], ["wasted_gpu_hours",null,null,null],
			["failed_jobs",1,0,null], ["failed_pct",50,0,null], ["failed_gpu_hours",84,0,null]]')"
	COLUMNS=200 run muster report summary --db jobs.psv
	assert_has "${lines[0]}" 'Summary of 2025-W07'
	assert_equal "${lines[1]}" '- GPU hours rose by 150%, from 168 to 420. Most of that is bio, with 168 more.'
	assert_has "$output" '1 new user: bob.'
	assert_has "$(tr -s ' ' <<<"$output")" 'Share of jobs that failed 50.0% 0.0% +50.0 points'
}

@test "a period that goes on is set beside as much of the one before" {
	MUSTER_NOW=2025-02-10T23:59:59Z
	assert_equal "$(figure gpu_hours --period 'this week')" '[48,24,100]'
}

@test "sums are not compared where the history lacks a part" {
	assert_equal "$(figure gpu_hours --period 2025-W05)" '[168,null,null]'
	MUSTER_NOW=2025-03-02T00:00:00Z
	assert_equal "$(figure gpu_hours --period month)" '[636,120,null]'
	assert_has "$(muster report summary --db jobs.psv --period month)" 'covers only a part of either period'
}

@test "waste is not said to fall where less was measured" {
	MUSTER_NOW=2026-03-17T00:00:00Z
	{
		sacct_header
		for day in 2 3 4 5; do
			ran ann a100=1 "0${day}T00:00" "0$((day + 1))T00:00" 0
			ran ann a100=1 "1${day}T00:00" "1${day}T12:00" 0
		done
		ran bob a100=1 02T00:00 09T00:00 70G
	} >first.psv
	{ cat first.psv && ran bob a100=1 09T00:00 16T00:00 70G; } >jobs.psv
	assert_equal "$(figure wasted_gpu_hours)" '[48,96,-50]'
	{ cat first.psv && ran bob a100=1 09T00:00 16T00:00; } >jobs.psv
	assert_equal "$(figure wasted_gpu_hours)" '[48,96,null]'
	assert_lacks "$(muster report summary --db jobs.psv)" 'Wasted GPU hours fell'
}

@test "it names the budgets at risk" {
	echo 'budgets: {bio: {gpu_hours: 700}, geo: {gpu_hours: 90000}}' >budgets.yaml
	assert_equal "$(figure budgets_at_risk --config budgets.yaml)" '[1,null,null]'
	assert_has "$(muster report summary --db jobs.psv --config budgets.yaml)" 'bio has 28 of its 700 GPU hours left'
}

@test "a month with all that a summary can hold fits two printed pages" {
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "the browser adds nothing under the sanitizers"
	command -v chromium || skip_unless_ci "it needs chromium on PATH"
	unset MUSTER_NOW
	printf '%s\n' 'prices: {currency: EUR, gpu_hour: 1}' budgets: >full.yaml
	printf '  %s: {gpu_hours: 500, from: yesterday, until: 2099-01-01}\n' nlp robotics neuro genomics climate physics >>full.yaml
	muster report summary --demo --config full.yaml --period month -o month.html
	chromium --headless --no-sandbox --no-pdf-header-footer --print-to-pdf=month.pdf month.html 3>&-
	assert_equal "$(grep -ac '/Type /Page$' month.pdf)" 2
}
