#!/usr/bin/env bats
# who, jobs and nodes on stand-ins for Slurm: hardware and faults that the test cluster lacks.
# shellcheck disable=SC2154,SC2016
load ../support/common
load ../support/slurm

setup() { isolate; }

ONE_NODE='[{"NodeList": "g1", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:0"}]'

@test "MIG slices count as one GPU each, and are said to be slices" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "m1", "tres-alloc": "cpu=1,gres/gpu=3,gres/gpu:a100_1g.10gb=2,gres/gpu:a100=1"}]' \
		'[{"NodeList": "m1", "Gres": "gpu:a100:1(S:0),gpu:a100_1g.10gb:7(S:0,1)", "GresUsed": "gpu:a100:1(IDX:0),gpu:a100_1g.10gb:2(IDX:1,3)"}]'
	assert_equal "$(query '[(.tables.holders[0] | .gpus, .mig_slices), (.tables.totals[0] | .gpus, .gpus_free), .notes[0]]' who)" \
		'[3,2,8,5,"The GPUs include 7 MIG slices, each counted as one."]'
}

@test "shards are counted apart, and the GPUs under them are not usable" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "s1", "tres-alloc": "cpu=1,gres/shard=3"}]' \
		'[{"NodeList": "s1", "Gres": "gpu:l4:4,shard:l4:32", "GresUsed": "gpu:l4:0(IDX:N/A),shard:l4:3(2/8,1/8,0/8,0/8)"}]'
	assert_equal "$(query '[(.tables.holders[0] | .gpus, .shards), (.tables.totals[0] | .gpus_free, .gpus_usable)]' who)" '[0,3,4,2]'
}

@test "where the accounting tracks no GPUs, they come from the detail of the jobs" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g[1-2]", "NumNodes": 2, "OverSubscribe": "NO", "tres-alloc": "cpu=32,node=2", "tres-per-node": "gres:gpu:1"},
		{"JobID": 2, "State": "PENDING", "NumTasks": 3, "tres-alloc": "cpu=3", "tres-per-task": "gres/gpu:a100=2"}]' \
		'[{"NodeList": "g1", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:4"}, {"NodeList": "g2", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:4"}]'
	printf '%s\n' 'JobId=1 JobName=x' '     Nodes=g1 GRES=gpu:fake:1' '   JOB_GRES=gpu:a100:8' '     Nodes=g[1-2] CPU_IDs=0-15 Mem=1024 GRES=gpu:a100:4(IDX:0-3)' >job-detail
	assert_equal "$(query '.tables.holders[0] | [.gpus, .gpu_types, .gpus_pending]' who)" '[8,"a100:8",6]'
}

@test "the heavy call is not made when the nodes tell the type" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g1", "tres-alloc": "cpu=1,gres/gpu=2"}]' \
		'[{"NodeList": "g1", "Gres": "gpu:t4:1,gpu:a40:3", "GresUsed": "gpu:t4:0,gpu:a40:2(IDX:1,3)"}]'
	assert_equal "$(query '.tables.jobs[0].gpu_type' who)" a40
	assert_lacks "$(<scontrol.log)" job
}

@test "each reason for stranded GPUs is named" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "cores", "NumCPUs": 16, "tres-alloc": "cpu=16,gres/gpu=1"},
		{"JobID": 2, "NodeList": "memory", "tres-alloc": "cpu=1,mem=125G"},
		{"JobID": 3, "NodeList": "mine", "OverSubscribe": "USER", "tres-alloc": "cpu=1"}]' \
		'[{"NodeList": "cores", "CPUsState": "16/0/0/16", "Gres": "gpu:4", "GresUsed": "gpu:(null):1(IDX:0)"},
		{"NodeList": "memory", "AllocMem": 128000, "Gres": "gpu:4", "GresUsed": "gpu:0"},
		{"NodeList": "mine", "Gres": "gpu:4", "GresUsed": "gpu:0"},
		{"NodeList": "booked", "StateComplete": "idle+reserved", "Gres": "gpu:4", "GresUsed": "gpu:0"},
		{"NodeList": "closed", "Available": "down", "Gres": "gpu:4", "GresUsed": "gpu:0"},
		{"NodeList": "accelerated-spot-node-001", "StateComplete": "idle+cloud+powered_down", "Gres": "gpu:4", "GresUsed": "gpu:0"}]'
	run muster nodes
	assert_has "$output" 'The cluster has 24 GPUs: 1 held, 19 free (4 usable now), 4 unavailable.'
	assert_has "$output" '3 stranded: job 1 holds all the cores of cores'
	assert_has "$output" '4 stranded: job 2 holds all the memory of memory'
	assert_has "$output" '4 stranded: job 3 holds mine exclusively'
	assert_has "$output" '4 stranded: booked is reserved'
	assert_has "$output" 'accelerated-spot-node-001'
}

@test "nodes are counted once, and every task of an array waits" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g[1-2]", "tres-alloc": "cpu=2,gres/gpu=2"}, {"JobID": 2, "NodeList": "g2", "UserName": "otter", "tres-alloc": "cpu=1,gres/gpu=1"},
		{"JobID": 3, "JobArrayID": "3_[1,4-10:3%2]", "State": "PENDING", "Partition": "gpu,short", "tres-alloc": "cpu=1,gres/gpu=2"}]' \
		'[{"NodeList": "g1", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:1"}, {"NodeList": "g2", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:2"},
		{"NodeList": "g2", "Partition": "debug", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:2"}]'
	assert_equal "$(query '[.tables.nodes[].partitions]' nodes)" '["gpu","debug,gpu"]'
	assert_equal "$(query '[(.tables.holders[] | .account, .gpus, .nodes, .pending, .gpus_pending), .tables.totals[0].gpus]' who --by account)" '["vision",3,2,4,8,8]'
	assert_equal "$(query '[.tables.jobs[].id]' jobs --partition short)" '["3_[1,4-10:3%2]"]'
}

@test "other people's names stay text" {
	slurm_stand_ins '[{"JobID": 1, "State": "PENDING", "Name": "=1+1|\u001b[31m\udcff\n\u001e\u001fend"}]' "$ONE_NODE"
	assert_equal "$(query '.tables.jobs[0].name | explode' jobs)" '[61,49,43,49,124,27,91,51,49,109,65533,10,30,31,101,110,100]'
	assert_has "$(muster jobs)" '=1+1|� end'
	assert_equal "$(muster jobs --csv --columns name)" $'name\r\n\'=1+1|� end\r'
}

@test "a state that is not known is left out of the totals, and said so" {
	slurm_stand_ins '[{"JobID": 1, "State": "DREAMING", "tres-alloc": "gres/gpu=1"}]' \
		'[{"NodeList": "g1", "StateComplete": "dozing", "Gres": "gpu:4", "GresUsed": "gpu:0"}]'
	answer=$(muster who --json)
	assert_equal "$(jq -c '[(.tables.holders | length), .tables.jobs[0].state, .tables.totals[0].gpus_usable]' <<<"$answer")" '[0,"DREAMING",0]'
	assert_has "$(jq .notes <<<"$answer")" "job 1 is 'DREAMING'"
	assert_has "$(jq .notes <<<"$answer")" "g1 is 'DOZING'"
}

@test "a job's CPUs are shared out over its types of GPU, and none is lost" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g1", "NumCPUs": 1, "tres-alloc": "cpu=1,gres/gpu=2,gres/gpu:t4=1,gres/gpu:a40=1"}]' \
		'[{"NodeList": "g1", "Gres": "gpu:t4:1,gpu:a40:3", "GresUsed": "gpu:t4:1,gpu:a40:1"}]'
	assert_equal "$(query '[.tables.holders[].cpus] | sort' who --by gpu-type)" '[0,1]'
}

@test "a mistyped filter gets the nearest name, and a right one no remark" {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g1", "UserName": "otter", "tres-alloc": "cpu=1"}]' "$ONE_NODE"
	run muster nodes --user ottre --account visoin --partition gpuu --gpu-type h100 --state drian
	for hint in "mean 'otter'" "mean 'vision'" "mean 'gpu'" 'the types are a100' "mean 'DRAIN'"; do
		assert_has "$output" "$hint"
	done
	assert_has "$(query .notes who ottre)" "did you mean 'otter'"
	assert_equal "$(query .notes nodes --user otter --account vision --partition gpu --gpu-type A100 --state down)" '[]'
}

@test "no scheduler is an error that points to the demo" {
	ln -s "$MUSTER_BUILD/muster" "$STAND_INS"
	run -1 --separate-stderr env PATH="$STAND_INS" muster who
	assert_has "$stderr" 'no scheduler found'
	assert_equal "$output" ''
}

@test "a scheduler that fails, hangs or prints rubbish never looks idle" {
	slurm_stand_ins '[]' "$ONE_NODE"
	stand_in squeue <<<'echo "slurm_load_jobs error: Unable to contact slurm controller" >&2; exit 1'
	assert_fails 1 'Unable to contact slurm controller' who --scheduler slurm
	stand_in squeue <<<'echo "squeue: error: Invalid job format specification: x" >&2'
	assert_fails 1 'Invalid job format' who --scheduler slurm
	stand_in squeue <<<'echo "<html>502 Bad Gateway</html>"'
	assert_fails 1 "squeue record 1 is cut off or not what was asked for: '<html>" who --scheduler slurm
	stand_in squeue <<<'printf "17\03717\037N/A"'
	assert_fails 1 'cut off' who --scheduler slurm
	stand_in squeue <<<'kill -KILL $$'
	assert_fails 1 'squeue was killed' who --scheduler slurm
	stand_in squeue <<<'sleep 600'
	echo 'scheduler: {timeout: 1s}' >quick.yaml
	assert_fails 1 'squeue did not answer within 1 s' who --scheduler slurm --config quick.yaml
	slurm_stand_ins '[]' '[]'
	assert_fails 1 'sinfo lists no nodes' who
	slurm_stand_ins '[{"JobID": 1, "tres-alloc": "gres/gpu=many"}]' "$ONE_NODE"
	assert_fails 1 "squeue record 1: invalid tres-alloc 'gres/gpu=many'" who
}
