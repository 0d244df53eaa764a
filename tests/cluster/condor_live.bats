#!/usr/bin/env bats
# The live views on a real HTCondor pool. The sample jobs are those of testbed/condor-up.sh.
load ../support/common
load ../support/cluster

setup_file() { cluster_start condor; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

HOLDERS='.tables.holders[] | "\(.user) \(.gpus) \(.cpus) \(.running) \(.pending) \(.gpus_pending)"'

# submit USER LINE...
submit() {
	printf '%s\n' 'executable = /bin/sleep' 'arguments = 600' 'request_memory = 128' "${@:2}" |
		as_user "$1" ${SCHEDD_CONFIG:+"CONDOR_CONFIG=$SCHEDD_CONFIG"} condor_submit -terse -
}

prints() { [[ $("${@:2}") == "$1" ]]; }
dynamic_slots() { as_admin condor_status -constraint PartitionableSlot -af NumDynamicSlots | jq -s add; }
collector_has() { [[ $(as_admin condor_status -af Name "$@") ]]; }

@test "who agrees with sums taken from condor_q" {
	expected=$(as_admin condor_q -allusers -af Owner JobStatus 'RequestGPUs ?: 0' RequestCpus | awk '
		{ users[$1] }
		$2 == 2 { gpus[$1] += $3; cpus[$1] += $4; running[$1]++ }
		$2 != 2 { pending[$1]++; wanted[$1] += $3 }
		END { for (u in users) print u, gpus[u] + 0, cpus[u] + 0, running[u] + 0, pending[u] + 0, wanted[u] + 0 }' | sort)
	assert_has "$expected" 'alice 2 4 1 1 1'
	assert_equal "$(query "$HOLDERS" who | sort)" "$expected"
}

@test "nodes agrees with condor_status, and counts each machine once" {
	eventually 60 prints 4 dynamic_slots
	expected=$(as_admin condor_status -constraint PartitionableSlot -af Machine 'TotalGPUs ?: 0' \
		'(TotalGPUs ?: 0) - (GPUs ?: 0)' TotalSlotCpus 'TotalSlotCpus - Cpus' | sort)
	assert_equal "$(query '.tables.nodes[] | "\(.name) \(.gpus) \(.gpus_held) \(.cpus) \(.cpus_held)"' nodes)" "$expected"
}

@test "GPU types come from nested ads, from a mixed machine and from flat attributes" {
	assert_equal "$(query '[.tables.gpu_types[] | [.gpu_type, .gpus, .gpus_held]]' nodes)" \
		'[["NVIDIA A100-SXM4-80GB",4,2],["GeForce RTX 2080 Ti",2,1],["NVIDIA A40",1,1],["Tesla V100-PCIE-16GB",1,0]]'
	assert_equal "$(query '[.tables.jobs[] | [.name, .account]]' jobs --gpu-type a100 --state running)" '[["train","vision"]]'
}

@test "status fills what a pool has, and says what it lacks" {
	assert_equal "$(query '[.tables.users[] | [.user, .gpus]] | sort' status)" '[["alice",2],["bob",1],["carol",1],["dave.longusername",0]]'
	assert_has "$(muster status)" 'Left out, as HTCondor gives nothing'
}

@test "a held job waits, with its reason" {
	assert_equal "$(query '.tables.jobs[] | select(.name == "held") | "\(.state) \(.reason)"' jobs)" \
		"PENDING JobHeldUser: submitted on hold at user's request"
	assert_has "$(as_user alice env COLUMNS=80 muster jobs)" request
}

@test "saved ads, a capture and an anonymized capture all give the live figures" {
	live=$(query "$HOLDERS" who)
	for form in long json; do
		as_admin condor_q -allusers -$form >"$CLUSTER/jobs.$form"
		as_admin condor_status -$form >"$CLUSTER/slots.$form"
		assert_equal "$(query "$HOLDERS" who --from "$CLUSTER/jobs.$form" --from "$CLUSTER/slots.$form")" "$live"
		assert_equal "$(query .tables.gpu_types nodes --from "$CLUSTER/slots.$form")" "$(query .tables.gpu_types nodes)"
	done
	muster capture plain
	muster capture shared --anonymize
	assert_equal "$(query "$HOLDERS" who --from plain)" "$live"
	assert_equal "$(query "$HOLDERS" who --from shared | cut -d' ' -f2-)" "$(cut -d' ' -f2- <<<"$live")"
	run -1 grep -rwE 'alice|bob|carol|dave|vision|train|legacy' "$CLUSTER/home/alice/shared"
}

@test "jobs that are not yet materialised count as waiting" {
	id=$(submit carol 'batch_name = sweep' 'request_gpus = 3' 'requirements = false' 'max_materialize = 2' 'queue 6')
	id=${id%%.*}
	eventually 60 prints $'0\n1' as_admin condor_q "$id" -af ProcId
	jobs=$(query '[.tables.jobs[] | select(.name == "sweep") | [.id, .tasks]]' jobs)
	waiting=$(query '.tables.holders[0] | [.pending, .gpus_pending]' who carol)
	as_admin condor_rm "$id"
	assert_equal "$jobs" "[[\"$id.0\",1],[\"$id.1\",1],[\"$id.[2-5]\",4]]"
	assert_equal "$waiting" '[6,18]'
}

@test "an empty queue is an answer" {
	as_admin condor_rm -all
	eventually 60 prints '' as_admin condor_q -allusers -af ClusterId
	eventually 60 collector_has -schedd -constraint 'TotalJobAds == 0'
	assert_equal "$(query '[.tables.jobs, .tables.totals[0].gpus]' who)" '[[],8]'
}

@test "a second schedd's jobs count, and still do when it stops answering" {
	SCHEDD_CONFIG=$CLUSTER/etc/second.config
	install -d -o 61000 -g 61000 "$CLUSTER"/second/{,spool,lock,log}
	printf '%s\n' "include : $CLUSTER/etc/condor_config" "LOCAL_DIR = $CLUSTER/second" "LOG = $CLUSTER/second/log" \
		'SCHEDD_NAME = second' 'MASTER_NAME = second' 'DAEMON_LIST = MASTER SCHEDD' >"$SCHEDD_CONFIG"
	as_admin env "CONDOR_CONFIG=$SCHEDD_CONFIG" condor_master 3>&-
	eventually 60 collector_has -schedd second@head.pool.test
	submit dave.longusername 'request_gpus = 1' 'require_gpus = Capability == 7.0' queue
	eventually 60 collector_has -constraint 'RemoteScheddName == "second@head.pool.test" && Activity == "Busy"'
	eventually 60 collector_has -schedd -constraint 'Name == "second@head.pool.test" && TotalRunningJobs == 1'
	assert_equal "$(query '.tables.holders[0] | [.gpu_types, .running]' who dave.longusername)" '["Tesla V100-PCIE-16GB:1",1]'

	mapfile -t daemons < <(sed -sn 's/.*\*\* PID = \([0-9]*\).*/\1/p' "$CLUSTER"/second/log/{Master,Sched}Log)
	as_admin bash -c 'kill -KILL "$@"' - "${daemons[@]}"
	answer=$(muster who dave.longusername --json)
	assert_equal "$(jq .tables.holders[0].gpus <<<"$answer")" 1
	assert_has "$(jq .notes <<<"$answer")" 'no answer from a schedd on head.pool.test'
}

@test "a draining machine's GPUs are not free" {
	as_admin condor_drain -reason 'new fans' gpu03.pool.test
	eventually 60 collector_has -constraint 'PartitionableSlot && Draining'
	node=$(query '.tables.nodes[] | select(.name == "gpu03.pool.test") | [.gpus_usable, .reason]' nodes)
	assert_has "$node" '[0,"gpu03.pool.test is drain'
	assert_has "$node" '(new fans)'
}
