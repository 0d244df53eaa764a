#!/usr/bin/env bats
# Which scheduler is taken, and what doctor says about it.
# shellcheck disable=SC2016
load ../support/common
load ../support/spur

setup() {
	isolate
	unset DET_MASTER DET_MASTER_ADDR SLURM_CONF SLURM_CONF_SERVER SPUR_CONF SPUR_CONTROLLER_ADDR
	if command -v squeue || command -v condor_q || command -v spur || command -v det; then
		skip_unless_ci 'a real scheduler is installed'
	fi
}

# Clients that fail with their own names. HTCondor's has COLLECTOR_HOST if that is given.
slurm_client() { stand_in squeue <<<'[[ $1 == --version ]] && echo slurm 24.11.5 || { echo I am Slurm >&2; exit 1; }'; }
condor_client() {
	stand_in condor_q <<<'echo I am HTCondor >&2; exit 1'
	stand_in condor_status </dev/null
	stand_in condor_config_val <<<"echo ${1-}"
}

check() { jq -r ".tables.checks[] | select(.check == \"$1\") | \"\(.status): \(.detail); \(.remedy)\"" <<<"$answer"; }

@test "with no scheduler, the views fail and doctor says what it looked for" {
	assert_fails 1 'no scheduler found' who
	answer=$(muster doctor --json)
	assert_has "$(check detected)" 'missing: none of: squeue on PATH; spur on PATH; condor_q on PATH; det on PATH'
}

@test "the configured one is taken, and of two the user picks" {
	slurm_client
	condor_client
	stand_in det </dev/null
	assert_fails 1 'I am Slurm' who
	condor_client cm.invalid
	assert_fails 1 'I am HTCondor' who
	mkdir "$STAND_INS/../etc" && touch "$STAND_INS/../etc/slurm.conf"
	assert_fails 2 '(slurm, condor); pick one with --scheduler' who
	assert_fails 1 'I am Slurm' who --scheduler slurm
	run -1 muster doctor --scheduler condor
	assert_has "$output" 'Slurm is configured; HTCondor is configured'
}

@test "a pool whose schedd has stopped does not look idle" {
	stand_in condor_q <<<'[[ $1 == -global ]] || { echo cannot find the schedd >&2; exit 1; }'
	stand_in condor_status <<<'[[ $1 == -schedd ]] || echo "[{\"Name\": \"slot1@m\", \"Machine\": \"m\", \"State\": \"Unclaimed\"}]"'
	assert_fails 1 'lists no schedd, and condor_q failed: cannot find the schedd' who --scheduler condor
	assert_equal "$(query '[.tables.nodes[].name]' nodes --scheduler condor)" '["m"]'
	run -1 muster doctor --scheduler condor
	assert_has "$output" 'the queue cannot be read'
}

@test "Spur is told from Slurm, whether its squeue stands in for Slurm's or beside it" {
	for release in 0.4 0.11; do
		spur_stand_ins $release
		answer=$(SLURM_CONF=/dev/null muster doctor --json)
		assert_has "$(check scheduler)" "ok: Spur $release.0"
	done
	assert_has "$(check history)" "missing: Spur's sacct records no GPUs"
	rm "$STAND_INS/squeue"
	slurm_client
	assert_equal "$(query '.tables.totals[0].gpus' who)" 80
	unset SPUR_CONTROLLER_ADDR
	SLURM_CONF=/dev/null assert_fails 1 'I am Slurm' who
}

@test "doctor names the settings to change, and warns of a store that shows private jobs" {
	muster capture site --demo
	printf '%s\n' 'ClusterName = site' 'AccountingStorageType = accounting_storage/slurmdbd' \
		'AccountingStorageTRES = cpu,mem,gres/gpu,gres/gpu:a100' 'JobAcctGatherType = jobacct_gather/none' \
		'PrivateData = jobs,usage' >site/config.out
	printf '%s\n' 'JobID|User|State|Start|End|AllocTRES' '1|ann|COMPLETED|2025-01-06T08:00:00|2025-01-06T09:00:00|cpu=1' >dump.psv
	muster ingest dump.psv --store store
	answer=$(muster doctor --from site --store store --json)
	assert_has "$(check 'past GPU hours')" 'ok: '
	assert_has "$(check 'past GPU types')" 'gres/gpu:h100'
	assert_lacks "$(check 'past GPU types')" 'gres/gpu:a100'
	assert_has "$(check 'CPU and memory use')" 'set JobAcctGatherType='
	assert_has "$(check 'all jobs')" 'PrivateData'
	assert_has "$(check privacy)" 'ok: '
	chmod 750 store
	answer=$(muster doctor --from site --store store --json)
	assert_has "$(check privacy)" "warning: the store is shared with its folder's group, and shows what Slurm keeps private"
}
