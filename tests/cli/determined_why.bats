#!/usr/bin/env bats
# status and why on a stand-in for Determined. The right answers are in fixtures/determined.
load ../support/common
load ../support/determined

setup_file() { determined_start; }
teardown_file() { determined_stop; }
setup() {
	isolate
	determined_login
}

@test "status gives totals.tsv, and says which sections Determined cannot fill" {
	assert_equal "$(query '.tables.users[] | [.user, .gpus, .gpus_pending, .running, .pending] | @tsv' status | sort)" \
		"$(sed '1d; /^all/d' "$FIXTURES/determined/totals.tsv" | cut -f 1-3,5,6 | sort)"
	report=$(muster status)
	assert_equal "$(grep -c '^[0-9]*\. ' <<<"$report")" 5
	assert_has "$report" 'Left out, as Determined gives nothing for them:'
	assert_has "$report" 'det slot list'
	assert_has "$report" 'run in part wait for 4 of those GPUs'
}

@test "why explains the queued tasks, and the experiment that runs in part" {
	answer=$(muster why --all-users --json)
	assert_equal "$(jq -r '[.tables.reasons[] | "\(.user) \(.cause) \(.jobs_ahead)"] | sort | join(",")' <<<"$answer")" \
		'heron hardware 1,lynx hardware 0,otter hardware null'
	assert_has "$(muster why)" 'Part of it is running, on 6 GPUs; the rest waits for 4 more.'
	assert_equal "$(query '.tables.suggestions[0].command' why --gpus 2)" 'muster submit --gpus 1 -- COMMAND'
}
