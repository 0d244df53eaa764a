#!/usr/bin/env bats
# --from, on saved output and on captures.
load ../support/common

setup() { isolate; }

# job ID NAME STATE [KEYS]: a record of scontrol -o show job.
job() {
	echo "JobId=$1 JobName=$2 UserId=ann(1001) GroupId=lab(100) Account=lab JobState=$3 Reason=None Dependency=(null)" \
		"NodeList=g1 NumNodes=1 NumCPUs=2 NumTasks=1 ${4-ReqTRES=cpu=2,gres/gpu=1 AllocTRES=cpu=2,gres/gpu=4} WorkDir=/home/ann"
}

@test "the public files give EXPECTED.tsv" {
	need_public_samples
	checked=0
	while IFS='|' read -r file running records tasks held total nodes; do
		[[ $file =~ ^(slurm-live/(fox|mila|rivos|slurmweb|lrz)|htcondor/) ]] || continue
		if [[ $records ]]; then
			assert_equal "$file $(query '[(.tables.holders | map(.running) | add), (.tables.jobs | map(select(.state == "PENDING")) | length),
				(.tables.holders | (map(.pending) | add), (map(.gpus) | add))]' who --from "$PUBLIC_SAMPLES/$file")" \
				"$file [$running,$records,$tasks,$held]"
		else
			assert_equal "$file $(query '.tables.totals[0] | [.gpus_held, .gpus, .nodes]' nodes --from "$PUBLIC_SAMPLES/$file")" \
				"$file [$held,$total,$nodes]"
			[[ ! $running ]] || assert_equal "$(query '.tables.jobs | length' jobs --from "$PUBLIC_SAMPLES/$file")" "$running"
		fi
		checked=$((checked + 1))
	done < <(cut -f 1,6-11 "$PUBLIC_SAMPLES/EXPECTED.tsv" | tr '\t' '|')
	assert_equal "$checked" 8
}

@test "a job counts with what it holds, and its name imitates no key" {
	{
		job 1 'a UserId=eve JobState=FAILED' RUNNING
		job '2 ArrayJobId=2 ArrayTaskId=3-9:2%2' sweep PENDING
		job 3 untracked RUNNING 'AllocTRES=cpu=2 TresPerNode=gres:gpu:v100:2'
		job 4 odd LEVITATING
	} >jobs.txt
	answer=$(muster who --from jobs.txt --from jobs.txt --json)
	assert_equal "$(jq -c '.tables.holders[] | [.user, .gpus, .pending, .gpus_pending]' <<<"$answer")" '["ann",6,4,4]'
	assert_equal "$(jq -r '.tables.jobs[0].name' <<<"$answer")" 'a UserId=eve JobState=FAILED'
	assert_has "$(jq .notes <<<"$answer")" LEVITATING
	assert_fails 1 "needs the cluster's nodes" nodes --from jobs.txt
}

@test "a pasted prompt, Windows line ends, gzip and standard input change nothing" {
	{ echo '$ scontrol -o show job' && job 1 x RUNNING; } | sed 's/$/\r/' | gzip >jobs.gz
	assert_equal "$(query '.tables.holders[0].gpus' who --from - <jobs.gz)" 4
}

@test "JSON of old and new releases gives the same job" {
	echo '{"jobs":[{"job_id":205,"job_state":"RUNNING","cpus":2}]}' >old.json
	echo '{"jobs":[{"job_id":205,"job_state":["RUNNING"],"cpus":{"set":true,"infinite":false,"number":2}}]}' >new.json
	for file in old.json new.json; do
		assert_equal "$(query '.tables.jobs[] | [.id, .state, .cpus, .gpus]' jobs --from $file)" '["205","RUNNING",2,null]'
	done
}

@test "a node's GPUs in use are unknown where the site does not track them" {
	echo 'NodeName=g1 CPUAlloc=4 CPUTot=8 Gres=gpu:4 State=MIXED CfgTRES=cpu=8 AllocTRES=cpu=4 CurrentWatts=0' >nodes.txt
	assert_equal "$(query '.tables.nodes[0] | [.gpus, .gpus_held]' nodes --from nodes.txt)" '[4,null]'
}

@test "static slots add up, and an expression or an unknown status is not taken for zero" {
	for slot in '1 Claimed' '2 Unclaimed'; do
		printf '%s\n' "Name = \"slot${slot% *}@m\"" 'Machine = "m"' 'SlotType = "Static"' "State = \"${slot#* }\"" \
			'Cpus = 4' 'TotalCpus = 8.0' 'gpus = 1' 'TotalGPUs = 2' 'CUDADeviceName = "K80"' ''
	done >slots.long
	assert_equal "$(query '.tables.nodes[] | [.gpus, .gpus_held, .gpu_type, .cpus_held]' nodes --from slots.long)" '[2,1,"K80",4]'
	assert_has "$(sed '/^CUDA/,$d' slots.long | head -c -1 | query .notes nodes --from -)" 'may be cut off'
	echo '[{"ClusterId": 1, "ProcId": 0, "JobStatus": 1, "GlobalJobId": "a#1.0#5", "RequestGPUs": "\/Expr(N)\/"}]
		[{"ClusterId": 1, "ProcId": 0, "JobStatus": 9, "GlobalJobId": "b#1.0#5"},
		 {"ClusterId": 2, "ProcId": 0, "JobStatus": 2, "JobUniverse": 7}]' >jobs.json
	assert_equal "$(query '[.tables.jobs[] | [.id, .state, .gpus]]' jobs --from jobs.json)" '[["a#1.0","PENDING",null],["b#1.0","STATUS_9",0]]'
}

@test "bad files are named, with the cause" {
	{ job 1 x RUNNING && job 2 y RUNNING | head -c 150; } >cut.txt
	assert_fails 1 'cut.txt: line 2: the record of JobId=2 is cut off' who --from cut.txt
	job 1 x RUNNING 'AllocTRES=gres/gpu=many' >bad.txt
	assert_fails 1 "bad.txt: line 1: invalid resources 'gres/gpu=many'" who --from bad.txt
	echo '{"jobs": [{"job_id": 1,' >cut.json
	assert_fails 1 'cut.json: line 2: not JSON' who --from cut.json
	echo '{"jobs": [], "errors": [{"description": "no controller"}]}' >failed.json
	assert_fails 1 'no controller' who --from failed.json
	echo '[{"ClusterId": 1, "ProcId": 0}' >ads.json
	assert_fails 1 'cut off' who --from ads.json
	assert_fails 1 'ads.json: it is from HTCondor, not Slurm' who --from bad.txt --from ads.json
	echo 'Dear all,' >letter.txt
	assert_fails 1 'letter.txt: not a capture' who --from letter.txt
	: >empty.txt
	assert_fails 1 'empty.txt: it is empty' who --from empty.txt
	assert_fails 1 absent.txt who --from absent.txt
}

@test "a capture is private, and replays as of its own time and for its own caller" {
	export MUSTER_NOW=2026-03-04T10:00:00Z
	muster capture monday --demo
	# The demo also has readings of use, which are no part of a capture.
	queue='.tables | del(.jobs[] | .gpu_now_pct, .gpu_pct, .busy_gpus, .idle_gpus, .measured_gpus)'
	expected=$(query "$queue" jobs --me --demo)
	assert_equal "$(MUSTER_NOW=2026-04-01T00:00:00Z query "$queue" jobs --me --from monday)" "$expected"
	assert_equal "$(stat -c %a monday monday/* | sort -u | xargs)" '600 700'
	assert_fails 1 'is not empty' capture monday --demo
	assert_fails 2 'give it alone' who --from monday --from monday
	sed -i 1d monday/squeue.out
	assert_has "$(query .notes who --from monday)" 'monday/squeue.out was edited'
	: >monday/squeue.out
	assert_fails 1 'monday/squeue.out was cut off' who --from monday
	sed -i 's/"format": 1/"format": 2/' monday/capture.json
	assert_fails 1 'a newer muster' who --from monday
}

@test "a capture of a failure fails in the same way" {
	stand_in squeue <<<'echo "slurm_load_jobs error: Unable to contact slurm controller" >&2; exit 1'
	run -1 muster capture broken --scheduler slurm
	rm "$STAND_INS/squeue"
	assert_fails 1 'Unable to contact slurm controller' who --from broken
}

@test "a capture of format 1 opens" {
	# The figures are those of the Spur sample's totals.tsv.
	assert_equal "$(query '[.tables.holders[] | [.user, .gpus]]' who --from "$FIXTURES/capture-v1")" \
		'[["otter",18],["marten",16],["lynx",8],["heron",6],["newt",2]]'
}
