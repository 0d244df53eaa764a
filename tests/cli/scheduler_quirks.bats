#!/usr/bin/env bats
# shellcheck disable=SC2016
# What schedulers really print, where that is easy to misread. See fixtures/quirks/README.md.
load ../support/common
load ../support/history
load ../support/slurm

setup() {
	isolate
	QUIRKS=$FIXTURES/quirks
}

gpus_by_node() { query '[.tables.nodes[] | [.name, .gpus_held, .gpus_usable]]' nodes "$@"; }

@test "on Slurm 26.05 only the job that asked for it is exclusive, captured or saved" {
	local source expected='[["cpu01",0,0],["cpu02",0,0],["gpu01",3,1],["gpu02",4,0],["gpu03",3,1],["gpu04",4,0],["gpu05",0,0],["gpu06",0,0]]'
	for source in "$QUIRKS/slurm-26.05" "$QUIRKS/slurm-26.05.txt"; do
		assert_equal "$(gpus_by_node --from "$source")" "$expected"
		assert_lacks "$(muster who --from "$source")" exclusively
	done
	sed 's/^JobId=.*/&\n   SLUID=sEG5MB0WMA9700/' "$QUIRKS/slurm-26.05.txt" >detailed.txt
	assert_equal "$(query '.tables.jobs[] | select(.id == "7") | .name' jobs --from detailed.txt)" train
	assert_equal "$(query '[.tables.reasons[] | select(.name == "over-cap" or .name == "no-room") | .cause] | sort' why --all-users --from "$QUIRKS/slurm-26.05")" '["hardware","limit"]'
}

@test "a node that is planned for another partition's job takes only what ends in time" {
	local ask=(why --gpus 1 --gpu-type a100 --partition short --from "$QUIRKS/slurm-26.05")
	assert_has "$(query '.tables.reasons[0] | .cause + .explanation' "${ask[@]}" --time 4h)" priority
	assert_has "$(muster "${ask[@]}" --time 4h | tr -s ' \n' ' ')" 'gpu01 is planned for job'
	assert_has "$(query '.tables.suggestions[].change' "${ask[@]}" --time 4h)" 3h
	assert_lacks "$(muster "${ask[@]}" --time 3h)" planned
}

@test "a capture of HTCondor 25 has the test pool's jobs and GPUs" {
	assert_equal "$(gpus_by_node --from "$QUIRKS/condor-25")" \
		'[["cpu01.pool.test",0,0],["gpu01.pool.test",2,2],["gpu02.pool.test",1,1],["gpu03.pool.test",1,1]]'
	assert_equal "$(query '[.tables.jobs[] | select(.state == "RUNNING" and .gpus > 0) | [.name, .gpus]] | sort' jobs --from "$QUIRKS/condor-25")" \
		'[["legacy",1],["mixed",1],["train",2]]'
	assert_equal "$(query '.tables.reasons[] | select(.name == "no-match") | .cause' why --all-users --from "$QUIRKS/condor-25")" impossible
	# Only the analysis of the busy slots by themselves would show that one has such a GPU.
	cp -r "$QUIRKS/condor-25" busy
	sed -i 's/0\(  countMatches\)/1\1/' busy/match-busy.out
	assert_equal "$(query '.tables.reasons[] | select(.name == "no-match") | .cause' why --all-users --from busy)" hardware
}

@test "a Slurm without StateComplete is refused by its release, and any other error stays" {
	slurm_stand_ins '[]' '[{"NodeList": "n1", "StateComplete": ""}]'
	assert_fails 1 "invalid StateComplete ''" who --scheduler slurm
	sed -i 's/24.11.5/20.11.9/' "$STAND_INS/sinfo"
	assert_fails 1 'Slurm 20.11.9 is too old: live views need 21.08 or later' who --scheduler slurm
}

@test "an older squeue's complaint of the field Exclusive is no failure, nor a part of one" {
	local complaint='echo "squeue: error: Invalid job format specification: Exclusive" >&2'
	slurm_stand_ins '[]' '[{"NodeList": "n1"}]'
	stand_in squeue <<<"$complaint"
	assert_equal "$(query .tables.jobs jobs --scheduler slurm)" '[]'
	stand_in squeue <<<"$complaint; echo 'Unable to contact slurm controller' >&2; exit 1"
	assert_fails 1 'squeue failed: Unable to contact' jobs --scheduler slurm
}

@test "nodes that boot or sleep take jobs, and others that do not respond take none" {
	assert_equal "$(gpus_by_node --from "$QUIRKS/booting-node.txt")" '[["cl3",1,3],["cl4",0,4]]'
	sed 's/+POWERING_UP//; s/IDLE+CLOUD/DOWN+CLOUD/' "$QUIRKS/booting-node.txt" >dead.txt
	assert_equal "$(gpus_by_node --from dead.txt)" '[["cl3",1,0],["cl4",0,0]]'
}

@test "a GPU that is given out through MPS is not usable" {
	assert_equal "$(gpus_by_node --from "$QUIRKS/slurm-mps")" '[["g1",0,0]]'
	# Without -d, scontrol tells only the total.
	sed '/GresUsed/d; s/Gres=gpu:h100:4/&,mps:400/; s|1G,gres/gpu=1|1G,gres/mps=50|' "$QUIRKS/booting-node.txt" >plain.txt
	assert_equal "$(gpus_by_node --from plain.txt)" '[["cl3",0,3],["cl4",0,4]]'
}

@test "a job that waits in two partitions counts in each" {
	local filter='[.tables.holders[] | [.partition, .pending]] | sort'
	assert_equal "$(query "$filter" who --by partition --from "$QUIRKS/two-partitions.txt")" '[["gpu",1],["short",2]]'
	assert_equal "$(query "$filter" who --by partition --partition gpu --from "$QUIRKS/two-partitions.txt")" '[["gpu",1]]'
}

@test "Determined on Kubernetes has GPUs, and no node called pods" {
	assert_equal "$(query '.tables.jobs[] | [.gpus, .node_list]' jobs --from "$QUIRKS/determined-kubernetes")" '[4,null]'
}

@test "a job that is COMPLETING on Spur holds the nodes that are not done" {
	assert_equal "$(gpus_by_node --scheduler spur --from "$QUIRKS/spur-completing.txt")" '[["n1",0,2],["n2",2,0]]'
	sed 's/MIXED/IDLE/; s/CPUAlloc=8/CPUAlloc=0/' "$QUIRKS/spur-completing.txt" >done.txt
	assert_equal "$(gpus_by_node --scheduler spur --from done.txt)" '[["n1",0,2],["n2",0,2]]'
}

# sacct_says ADMIN_COMMENT: one finished GPU job for whatever is asked.
sacct_says() {
	slurm_stand_ins '[]' '[{"NodeList": "n1"}]'
	stand_in scontrol <<<'echo "ClusterName = c"'
	stand_in sacct <<-SCRIPT
		echo 'JobID|State|Start|End|AllocTRES|AdminComment'
		echo '7|COMPLETED|2026-03-01T08:00:00|2026-03-01T09:00:00|cpu=1,node=1,gres/gpu=1|$1'
	SCRIPT
	export MUSTER_NOW=2026-03-01T09:30:00Z
}

@test "an sacct that prints an error has failed, whatever its exit status" {
	sacct_says ''
	stand_in sacct <<<'echo "sacct: error: slurmdbd: Too wide of a date range in query" >&2'
	run -1 muster ingest --scheduler slurm --since 1d
	assert_has "$output" 'sacct failed: sacct: error: slurmdbd: Too wide'
	sacct_says ''
	assert_equal "$(added --scheduler slurm --since 1d)" '[1,0]'
}

@test "doctor judges GPU use by recent records, not by jobstats being installed" {
	local check='.tables.checks[] | select(.check == "GPU use") | .status' summary
	stand_in jobstats <<<true
	sacct_says ''
	assert_equal "$(query "$check" doctor --scheduler slurm)" missing
	summary=$(gzip <<<'{"gpus": 1, "total_time": 3600, "nodes": {"n1": {"cpus": 1, "total_time": 3000, "total_memory": 1000, "used_memory": 500, "gpu_utilization": {"0": 80}, "gpu_total_memory": {"0": 1000}, "gpu_used_memory": {"0": 500}}}}' | base64 -w0)
	sacct_says "JS1:$summary"
	assert_equal "$(query "$check" doctor --scheduler slurm)" ok
	stand_in sacct <<<true
	assert_equal "$(query "$check" doctor --scheduler slurm)" unknown
}
