#!/usr/bin/env bats
# Several commands are asked about the same job on a real Slurm, which kills for memory and caps submissions.
# shellcheck disable=SC2016,SC2154
load ../support/common
load ../support/cluster
load ../support/submit

kills_for_memory() { as_admin scontrol show config | grep -q OverMemoryKill; }
is_accounted() { [[ $(as_admin sacct -nP -j "$1.batch" -o MaxRSS) == *[1-9]* ]]; }

setup_file() {
	cluster_start slurm --no-jobs
	[[ $CLUSTER ]] || return 0
	sed -i 's/^JobAcctGatherFrequency.*/JobAcctGatherFrequency=task=1\nJobAcctGatherParams=OverMemoryKill/' "$CLUSTER/etc/slurm.conf"
	as_admin scontrol reconfigure
	eventually 60 kills_for_memory
}
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "batch show, job and the history agree that it ran out of memory, and on what to ask for" {
	queue greedy --command 'python3 -c "import time; held = bytes(range(256)) * 1600000; time.sleep(600)"'
	await greedy
	assert_equal "$(states_of greedy)" OUT_OF_MEMORY
	id=$(query '.tables.tasks[0].id' batch show greedy)
	eventually 60 is_accounted "$id"
	# bob has no batch to go by, only the accounting.
	for user in alice bob; do
		assert_equal "$(CLUSTER_USER=$user query '[.tables.jobs[0].state, .tables.advice[0].option]' job "$id")" '["OUT_OF_MEMORY","--mem=1G"]'
	done
	assert_equal "$(query '.tables.jobs[].state' jobs --days-back 1)" OUT_OF_MEMORY
	assert_has "$(muster batch retry greedy --grow --dry-run)" --mem=1024M
}

@test "a dry run is refused when Slurm would refuse that many tasks" {
	as_admin sacctmgr -i modify user alice set MaxSubmitJobs=5
	muster submit --dry-run --mem 100M --queue-count 5 --command true
	assert_fails 1 '5 queued jobs' submit --dry-run --mem 100M --queue-count 8 --command true
	eventually 60 refuses_eight
}

refuses_eight() { as_user alice sbatch --test-only --array=1-8 --wrap true 2>&1 | grep -q MaxSubmit; }
