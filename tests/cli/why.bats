#!/usr/bin/env bats
# why and who --at on made-up data. tests/cluster has them on real schedulers.
load ../support/common
load ../support/slurm
load ../support/spur

setup() {
	isolate
	export MUSTER_NOW=2026-03-10T12:00:00Z
}

HEADER='JobID|User|Account|QOS|Partition|State|Submit|Eligible|Start|End|ElapsedRaw|TimelimitRaw|NodeList|ReqTRES|AllocTRES'

# past ID USER STATE SUBMIT START END NODES TRES: times are hours of the day before.
past() {
	local start=${5:+2026-03-09T$5:00:00} end=${6:+2026-03-09T$6:00:00} elapsed_s=0
	[[ ! $5 ]] || elapsed_s=$(((10#${6:-$5} - 10#$5) * 3600))
	echo "$1|$2|lab|normal|gpu|$3|2026-03-09T$4:00:00|2026-03-09T$4:00:00|${start:-None}|${end:-Unknown}|$elapsed_s|300|$7|$8|${5:+$8}"
}

full_cluster() {
	slurm_stand_ins '[
		{"JobID": 1, "JobArrayID": 1, "UserName": "bo", "State": "RUNNING", "Partition": "gpu", "NumNodes": 1, "NumCPUs": 8,
		 "NodeList": "a1", "tres-alloc": "cpu=8,gres/gpu=4,gres/gpu:a100=4", "EndTime": "2026-03-10T15:00:00"},
		{"JobID": 2, "JobArrayID": 2, "UserName": "ann", "State": "PENDING", "Reason": "Resources", "Partition": "gpu", "QOS": "normal",
		 "NumNodes": 1, "NumCPUs": 8, "tres-per-job": "gres/gpu:a100:2", "StartTime": "2026-03-10T15:00:00", "PriorityLong": 9},
		{"JobID": 3, "JobArrayID": 3, "UserName": "ann", "State": "PENDING", "Reason": "Priority", "Partition": "gpu", "QOS": "normal",
		 "NumNodes": 1, "NumCPUs": 8, "tres-per-node": "gres/gpu:a100:1", "PriorityLong": 5}]' '[
		{"NodeList": "a1", "Partition": "gpu*", "StateComplete": "mixed", "CPUsState": "8/56/0/64", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:4"},
		{"NodeList": "v1", "Partition": "gpu*", "StateComplete": "idle", "CPUsState": "0/64/0/64", "Gres": "gpu:v100:4", "GresUsed": "gpu:v100:0"}]'
	stand_in scontrol <<-'SCRIPT'
		[[ $* != *config* ]] || printf '%s\n' "SLURM_VERSION = ${VERSION:-24.11.5}"
	SCRIPT
}

@test "a suggestion comes with its command and the past median wait of that shape" {
	local two=cpu=8,node=1,gres/gpu=2,gres/gpu:v100=2
	full_cluster
	{
		echo "$HEADER"
		past 11 cy COMPLETED 01 02 03 v1 $two
		past 12 cy COMPLETED 01 03 04 v1 $two
		past 13 cy COMPLETED 01 10 11 v1 $two
		past 14 cy COMPLETED 01 20 21 v1 cpu=8,node=1,gres/gpu=1,gres/gpu:v100=1
	} >jobs.psv
	muster why --user ann --db jobs.psv -o why.json
	assert_equal "$(jq -c '[.tables.reasons[] | [.id, .cause, .jobs_ahead]]' why.json)" '[["2","hardware",0],["3","priority",1]]'
	assert_has "$(jq -r '.tables.reasons[0].explanation' why.json)" 'held by job 1 (bo, 4 GPUs, until Tue 15:00)'
	assert_has "$(jq -r '.tables.reasons[0].explanation' why.json)" "Slurm's own estimate of its start is Tue 15:00"
	assert_equal "$(jq -c '.tables.suggestions[] | [.command, .median_wait_s, .past_jobs]' why.json)" \
		'["scontrol update JobId=2 TresPerJob=gres/gpu:v100:2",7200,3]'$'\n''["scontrol update JobId=3 Gres=gpu:v100:1",null,null]'
	assert_equal "$(VERSION=22.05.8 query '.tables.suggestions[].command' why 3)" 'sbatch --gres=gpu:v100:1 SCRIPT && scancel 3'
}

@test "a suggestion to move to a partition of a lower tier says that it is preemptible" {
	full_cluster
	sed -i 's/"v1", "Partition": "gpu\*"/"v1", "Partition": "spare"/' "$STAND_INS/sinfo.json"
	stand_in scontrol <<-'SCRIPT'
		[[ $* != *config* ]] || printf '%s\n' 'ClusterName = tiny' 'SLURM_VERSION = 25.05.1' 'PreemptType = preempt/partition_prio'
		[[ $* != *partition* ]] || printf 'PartitionName=%s PreemptMode=REQUEUE State=UP\n' 'gpu PriorityTier=2' 'spare PriorityTier=1'
	SCRIPT
	assert_equal "$(query '.tables.suggestions[] | [.command, .preemptible]' why 3)" \
		'["scontrol update JobId=3 Gres=gpu:v100:1 Partition=spare",true]'
}

@test "fewer CPUs are asked for task by task, and fewer tasks get no command" {
	full_cluster
	sed -i 's|0/64/0/64|57/7/0/64|' "$STAND_INS/sinfo.json"
	sed -i 's|"NumCPUs": 8, "tres-per-job": "gres/gpu:a100:2"|"NumCPUs": 8, "NumTasks": 2, "tres-per-job": "gres/gpu:v100:2"|
		s|"NumCPUs": 8, "tres-per-node": "gres/gpu:a100:1"|"NumCPUs": 8, "NumTasks": 8, "tres-per-node": "gres/gpu:v100:1"|' "$STAND_INS/squeue.json"
	assert_equal "$(query '[.tables.suggestions[] | [.change, .command]]' why 2 3)" \
		'[["6 CPUs","sbatch --cpus-per-task=3 SCRIPT && scancel 2"],["7 CPUs",null]]'
}

@test "jobs that do not wait, and questions that make no sense" {
	full_cluster
	assert_has "$(muster why 1)" 'It is not waiting: its state is RUNNING.'
	assert_equal "$(muster why --user bo)" 'No job waits for user bo.'
	assert_fails 1 "no job '77' is in the queue" why 77
	assert_fails 2 'not both' why 2 --gpus 1
	assert_fails 2 "not 'a100,v100'" why --gpus 1 --gpu-type a100,v100
	assert_fails 2 '--nodes' why --nodes 0
	run -1 muster why 2,77
	assert_has "$output" 'Job 2'
	assert_has "$output" "No job '77' is in the queue."
}

@test "on Spur each of the sample's waiting jobs gets its cause" {
	spur_stand_ins
	export MUSTER_NOW=2026-09-15T12:00:00Z
	assert_equal "$(query '[.tables.reasons[] | "\(.id) \(.cause)"] | sort | join(",")' why --all-users)" \
		'110 limit,111 limit,114 dependency,115 limit,116 limit,117 hardware,118 held,119 held,120 reservation,121 priority'
	assert_has "$(query '.notes[]' why --user nobody --gpus 1)" 'Spur lists no account for nobody'
	assert_has "$(muster why 115)" 'QoS normal allows 4 nodes in all, with 4 nodes in use'
}

@test "who --at counts what ran and what waited at that moment, and nothing that had ended" {
	{
		echo "$HEADER"
		past 1 ann COMPLETED 01 02 12 'g[1-2]' cpu=8,node=2,gres/gpu=3,gres/gpu:a100=2,gres/gpu:v100=1
		past 2 ann COMPLETED 01 10 11 g2 cpu=2,node=1,gres/gpu=1,gres/gpu:a100=1
		past 3 bo COMPLETED 01 02 10 g3 cpu=1,node=1,gres/gpu=8
		past 4 bo COMPLETED 09 11 12 g3 cpu=1,node=1,gres/gpu=4
		past 5 bo COMPLETED 11 11 12 g3 cpu=1,node=1,gres/gpu=16
		past 6 cy RUNNING 07 08 '' g4 cpu=1,node=1,gres/gpu=2
		past 7 cy RUNNING 01 02 '' g5 cpu=1,node=1,gres/gpu=32
	} >jobs.psv
	muster ingest jobs.psv
	muster who --at 2026-03-09T10:00 -o who.json
	assert_equal "$(jq -c '[.tables.holders[] | [.user, .gpus, .gpus_pending, .nodes, .running, .pending]]' who.json)" \
		'[["ann",4,0,2,2,0],["cy",2,0,1,1,0],["bo",0,4,0,0,1]]'
	assert_equal "$(jq -r '.tables.holders[0].gpu_types' who.json)" a100:3,v100:1
	assert_has "$(jq -r '.notes[]' who.json)" 'no end for 1 job'
	assert_has "$(query '.notes[]' who --at 2025-01-01)" 'no job at that moment'
	assert_fails 2 'has not come yet' who --at 2027-01-01
}

# shares_are ROW...: cy's job 2 is ahead of ann's job 3 by its fair share. The rows are as sshare prints them.
shares_are() {
	slurm_stand_ins '[
		{"JobID": 2, "JobArrayID": 2, "UserName": "cy", "Account": "guests", "State": "PENDING", "Reason": "Resources", "Partition": "gpu",
		 "NumNodes": 1, "NumCPUs": 8, "tres-per-node": "gres/gpu:4", "PriorityLong": 833},
		{"JobID": 3, "JobArrayID": 3, "UserName": "ann", "Account": "vision", "State": "PENDING", "Reason": "Priority", "Partition": "gpu",
		 "NumNodes": 1, "NumCPUs": 8, "tres-per-node": "gres/gpu:4", "PriorityLong": 343}]' '[
		{"NodeList": "a1", "Partition": "gpu*", "StateComplete": "mixed", "CPUsState": "8/56/0/64", "Gres": "gpu:a100:4", "GresUsed": "gpu:a100:4"}]'
	stand_in scontrol <<<'echo "PriorityDecayHalfLife = 7-00:00:00"'
	stand_in sprio <<<'printf "%s\n" "2|833|833|0|0|0|0||0|0|0" "3|343|333|10|0|0|0||0|0|0"'
	printf '%s\n' "$@" >shares
	stand_in sshare <<<"cat '$PWD/shares'"
}

@test "fair share is traced to the accounts where the tree forks" {
	local told
	shares_are 'root||1800000|' ' guests||360000|' '  guests|cy|360000|0.833333' ' science||1440000|' \
		'  nlp||1296000|' '   nlp|bo|1296000|0.166667' '  vision||144000|' '   vision|ann|144000|0.333333'
	told=$(query '.tables.reasons[0].explanation' why 3)
	assert_has "$told" "mostly because ann's fair share is 0.33 and theirs 0.83"
	assert_has "$told" "Account science, which vision is in, has lately used 400 billing hours, and guests 100 billing hours"
	assert_has "$told" "ann's part of that is 10%, and bo's 90%"
	# From 400 to 100 is two halvings.
	assert_has "$told" 'in about 14d'

	shares_are 'root||1800000|' ' guests||1440000|' '  guests|cy|1440000|0.833333' ' vision||360000|' '  vision|ann|360000|0.333333'
	assert_has "$(query '.tables.reasons[0].explanation' why 3)" 'not for having used more'
}
