#!/usr/bin/env bats
# shellcheck disable=SC2016
# submit and batch on a stand-in for Determined's master, which runs what it is sent.
load ../support/common
load ../support/determined

setup_file() { determined_start "$ROOT/tests/support/determined_commands.py"; }
teardown_file() { determined_stop; }

# The "container" sees the work folder under another name.
setup() {
	isolate
	determined_login
	ln -s "$PWD" "$BATS_TEST_TMPDIR/mnt"
	export MUSTER_CONFIG=$HOME/config.yaml
	cat >"$MUSTER_CONFIG" <<-YAML
		scheduler: {name: determined}
		determined: {bind_mounts: ["$PWD:$BATS_TEST_TMPDIR/mnt"], image: "lab/torch:2", workspace_id: 2}
	YAML
}

launches() { jq -cs "[.[] | select(.method == \"POST\" and .path == \"/api/v1/commands\") | .body] | $1" "$DETERMINED/requests.jsonl"; }

@test "each task is a command that writes its output and exit code to the mounted folder" {
	printf '%s\n' 'echo "$MUSTER_TASK $A"; pwd' 'echo bad >&2; [ -e mended ] || exit 4' >lines
	run -1 muster submit --commands_fn lines --gpus 2 --partition gpu --low_prio --env 'A=x y' --raw resources.shm_size=8G --wait
	assert_equal "$(muster batch logs 0)" "0 x y"$'\n'"$BATS_TEST_TMPDIR/mnt"
	assert_equal "$(query '[.tables.tasks[] | [.state, .exit_code]]' batch show)" '[["COMPLETED",0],["FAILED",4]]'
	assert_equal "$(launches '[length, .[0].workspaceId, (.[0].config | .resources, .environment.image, .bind_mounts[0].host_path)]')" \
		'[2,2,{"slots":2,"resource_pool":"gpu","priority":99,"shm_size":"8G"},"lab/torch:2","'"$PWD"'"]'
	touch mended
	muster batch retry --gpus 0 --wait
	assert_equal "$(launches '[length, .[2].config.resources.slots]')" '[3,0]'
}

@test "--J makes that many commands, which share out the tasks, and --time ends each" {
	run -1 muster submit --queue_count 5 --J 2 --time 3s --wait --command '[ $MUSTER_TASK != 3 ] || sleep 600'
	assert_equal "$(launches 'map(.config.entrypoint[4:] | join(" "))')" '["0 1 2","3 4"]'
	assert_equal "$(query '[.tables.tasks[].state][2:]' batch show)" '["COMPLETED","TIMEOUT","COMPLETED"]'
}

@test "fly.py's defaults may be spelled out, and cancel kills the commands" {
	run -0 fly.py --cores 1 --mem 8 --gpus 0 --gpu_mem 0 --queue_count 3 --J 2 --command 'sleep 600'
	assert_has "$output" 'each with no GPU'
	assert_has "$output" 'reserves nothing for --mem'
	assert_equal "$(query '.tables.batch[0].cancelled' batch cancel)" 3
	assert_equal "$(query '[.tables.tasks[].state] | unique' batch show)" '["CANCELLED"]'
	assert_fails 1 'Determined cannot open a shell' batch attach
	assert_fails 1 'on Determined, muster finds only the jobs of its own batches' logs 77
	assert_fails 2 'Determined cannot honour --nodes' submit --nodes 2 --command true
	assert_fails 2 'Determined cannot honour --jupyter' submit --jupyter
}

@test "what Determined cannot do is refused, and nothing is launched" {
	MUSTER_CONFIG=/dev/null assert_fails 1 'determined: {bind_mounts:' submit --scheduler determined --command true
	assert_fails 1 "no bind mount holds the batch's folder" submit --condor_dir "$HOME/jobs" --command true
	assert_fails 1 'the largest, node-1, offers 8 GPUs' submit --gpus 99 --command true
	for option in --cores=2 --mem=4 --gpu-mem=11 --qos=high --after=x --ear; do
		assert_fails 2 "Determined cannot honour ${option%=*}" submit "$option" --command true
	done
	assert_fails 2 'cannot honour --interactive' submit -i
	assert_equal "$(launches length)" 0
}

@test "a refusal shows the master's message, and a lost answer is not sent again" {
	assert_fails 1 'request unfulfillable' submit --partition full --no-check --command true
	[[ ! -e .muster_jobs ]]
	determined_faults '{"/api/v1/commands": "cut"}'
	assert_fails 1 'may or may not be queued: task 0; not queued: task 1' submit --queue_count 2 --command 'sleep 600'
	determined_faults '{}'
	assert_equal "$(query '.tables.batch[0] | [.running + .pending, .failed, .unknown]' batch show)" '[1,1,0]'
	muster batch cancel
	assert_equal "$(launches length)" 2
}

@test "--low-prio is the smallest number on Kubernetes, and is refused on top of Slurm" {
	pool() { echo "{\"resourcePools\": [{\"name\": \"k\", \"defaultComputePool\": true, \"schedulerType\": \"SCHEDULER_TYPE_$1\"}]}" >"$DETERMINED/resource-pools.json"; }
	pool KUBERNETES
	muster submit --gpus 1 --low-prio --no-check --command true
	assert_equal "$(launches '.[0].config.resources.priority')" 1
	pool SLURM
	assert_fails 2 "the pool 'k' has no priorities" submit --gpus 1 --low-prio --no-check --command true
}
