#!/usr/bin/env bats
# One node's past, from a history small enough to work out by hand.
load ../support/common

setup() {
	isolate
	export MUSTER_NOW=2025-02-02T00:00:00Z
	cat >jobs.psv <<-'ROWS'
		JobID|User|Account|JobName|State|Submit|Start|End|NodeList|AllocTRES
		1|ann|bio|alone|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T02:00:00|g1|cpu=4,node=1,gres/gpu=2
		2|bob|bio|spread|FAILED|2025-02-01T01:00:00|2025-02-01T01:30:00|2025-02-01T03:00:00|g[1-2]|cpu=8,node=2,gres/gpu=4
		3|cy|geo|elsewhere|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T04:00:00|g10|cpu=1,node=1,gres/gpu=1
	ROWS
}

@test "a node has its own jobs, latest first, and its part of a job on several" {
	assert_equal "$(query '[.tables.runs[].id]' node g1 --db jobs.psv)" '["2","1"]'
	assert_equal "$(query '[.tables.timeline[:4][].gpus]' node g1 --db jobs.psv)" '[2,3,2,0]'
	assert_equal "$(query '[.tables.timeline[:4][].cpus]' node g2 --db jobs.psv)" '[0,2,4,0]'
}

@test "a node that is nowhere is an error" {
	assert_fails 1 "no node 'g3'" node g3 --db jobs.psv
}

@test "its jobs now are those that the queue has there" {
	assert_equal "$(query '[.tables.jobs[].id] | sort' node a100-03 --demo)" \
		"$(query '[.tables.jobs[] | select(.node_list == "a100-03").id] | sort' jobs --demo)"
	assert_equal "$(query '[.tables.outages[].kind]' node v100-08 --demo)" '["down"]'
}
