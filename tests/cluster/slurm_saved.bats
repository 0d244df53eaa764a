#!/usr/bin/env bats
# --from, capture and doctor on a real Slurm: each way to save it gives what the live views give.
load ../support/common
load ../support/cluster

setup_file() { cluster_borrow; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

# The sample job too-slow runs out of time at a moment of its own.
JOBS='[.tables.jobs[] | select(.name != "too-slow") | [.id, .user, .account, .name, .state, .gpus, .gpu_type, .cpus, .nodes, .tasks]] | sort'
NODES='[.tables.nodes[] | select(.gpus > 0) | [.name, .gpus, .gpus_held, .gpus_usable, .gpu_type, .cpus_held, .reason]]'

@test "scontrol's text, on one line or several, and the JSON give the live jobs and nodes" {
	saved=$CLUSTER/saved
	jobs=$(query "$JOBS" jobs)
	nodes=$(query "$NODES" nodes)
	assert_has "$jobs" '"odd|name with spaces\nsecond line"'
	for form in -d -do json; do
		if [[ $form == json ]]; then
			as_admin squeue --json >"$saved-jobs"
			as_admin scontrol show node --json >"$saved-nodes" 2>/dev/null || as_admin sinfo --json >"$saved-nodes"
		else
			as_admin scontrol "$form" show job >"$saved-jobs"
			as_admin scontrol "$form" show node >"$saved-nodes"
		fi
		assert_equal "$(query "$JOBS" jobs --from "$saved-jobs" --from "$saved-nodes")" "$jobs"
		assert_equal "$(query "$NODES" nodes --from "$saved-jobs" --from "$saved-nodes")" "$nodes"
	done
}

@test "a capture replays, and an anonymized one keeps the figures and loses the names" {
	muster capture plain
	muster capture shared --anonymize --from plain
	assert_equal "$(query "$JOBS" jobs --from plain)" "$(query "$JOBS" jobs)"
	figures='[.tables.jobs[] | [.id, .state, .gpus, .gpu_type, .cpus]] | sort'
	assert_equal "$(query "$figures" jobs --from shared)" "$(query "$figures" jobs --from plain)"
	numbers='.tables | map_values([.. | numbers] | sort)'
	assert_equal "$(query "$numbers" status --from shared)" "$(query "$numbers" status --from plain)"
	assert_equal "$(query '[.tables.holders[].gpus]' who --me --from shared)" '[6]'
	run -1 grep -rE 'alice|bob|carol|dave|vision|nlp|workshop|train|second line|ticket|testbed' "$CLUSTER/home/alice/shared"
}

@test "doctor names the GPU type that the accounting does not track" {
	assert_equal "$(query '.tables.checks[] | select(.check == "past GPU types") | .remedy' doctor)" \
		'add gres/gpu:v100 to AccountingStorageTRES in slurm.conf'
}
