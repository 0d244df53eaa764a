#!/usr/bin/env bats
# status, why and top on a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
load ../support/common
load ../support/cluster
load ../support/top

# Two of the sample jobs change their state in the first minute, unless they are cancelled.
setup_file() {
	cluster_start slurm
	[[ $CLUSTER ]] || return 0
	for name in too-slow requeued; do
		as_admin scancel -n $name
	done
	eventually 60 has_settled
}

teardown_file() { cluster_stop; }
setup() { cluster_enter; }
teardown() { screen_stop; }

has_settled() { [[ ! $(as_admin squeue -h -n too-slow,requeued) ]]; }
id_of() { as_admin squeue -h -n "$1" -o %F | sort -u; }
has_reason() { [[ $(as_admin squeue -h -j "$1" -o %r) =~ ^($2)$ ]]; }
runs() { [[ $(as_admin squeue -h -j "$1" -o %T) == RUNNING ]]; }
has_left() { [[ ! $(as_admin squeue -h -j "$1") ]]; }
submit() { as_user "$1" sbatch --parsable -t 5 -o /dev/null --wrap 'sleep 300' "${@:2}"; }

cancel() {
	as_admin scancel "$1"
	eventually 60 has_left "$1"
}

# follow_advice USER ID JQ_PATH PART [OPTIONS]: runs the command that why gives, and sees the job
# start. OPTIONS are those of the job's script.
follow_advice() {
	local command said id=$2
	command=$(CLUSTER_USER=$1 query "$3 | .command" why "$2")
	assert_has "$command" "$4"
	said=$(as_user "$1" bash -c "${command/SCRIPT/${5-} --parsable -t 5 -o /dev/null --wrap \'sleep 300\'}")
	[[ $command != sbatch* ]] || id=$said
	eventually 90 runs "$id"
	cancel "$id"
}

@test "status agrees with sacctmgr and scontrol" {
	report=$(CLUSTER_USER=bob muster status --json)
	table() { jq -r ".tables.$1 | @tsv" <<<"$report" | sort; }

	assert_equal "$(table 'qos[] | [.qos, .priority, .node_cap]')" \
		"$(as_admin sacctmgr -nP show qos format=Name,Priority,GrpTRES | sed 's/node=//' | tr '|' '\t' | sort)"
	assert_equal "$(table 'accounts[] | [.account, .qos]')" \
		"$(as_admin sacctmgr -nP show assoc user=bob format=Account,QOS | tr '|' '\t' | sort)"
	assert_equal "$(table 'accounts[] | select(.is_default) | [.account, .gpu_cap]')" $'nlp\t8'
	assert_equal "$(table 'qos_limits[] | [.qos, .running, .nodes, .gpus]')" "$(as_admin scontrol -o show assoc_mgr flags=qos |
		sed -nE 's/^QOS=([a-z]+).* GrpJobs=N\(([0-9]+).* GrpTRES=[^ ]*node=[N0-9]+\(([0-9]+)[^ ]*gres.gpu=N\(([0-9]+).*/\1\t\2\t\3\t\4/p' | sort)"
	assert_equal "$(table 'qos_limits[] | select(.node_cap) | [.qos, .used_pct, .held_by_cap]')" $'frozen\t\t1\nnlp\t100\t1\nvision\t100\t0'
	assert_equal "$(table 'partitions[] | [.partition, .nodes]')" \
		"$(as_admin scontrol -o show partition | sed -E 's/^PartitionName=([a-z]+).* TotalNodes=([0-9]+).*/\1\t\2/' | sort)"
	assert_equal "$(table 'partitions[0] | [.idle, .mixed, .allocated, .drained, .down]')" $'0\t3\t1\t1\t1'
	assert_equal "$(table 'idle_nodes[] | [.node_list]')" "$(as_admin sinfo -h -p cpu -t idle -o %N)"
	assert_equal "$(table 'out_of_service[] | [.node_list, .reason]')" $'gpu05\tECC errors | ticket=42\ngpu06\tpower supply'
	assert_equal "$(table 'reservations[] | [.name, .node_list, .accounts]')" $'workshop\tcpu02\tguests'
	assert_equal "$(table 'queue[] | [.running, .pending]')" \
		"$(as_admin squeue -hr -t R | wc -l)"$'\t'"$(as_admin squeue -hr -t PD | wc -l)"
	assert_equal "$(table 'jobs[] | [.id]')" "$(as_admin squeue -h -u bob -o %i | sort)"
	assert_has "$(muster status)" 'Enforced: associations,limits,qos.'
}

@test "each waiting sample job gets its cause, and who is in its way" {
	eventually 60 has_reason "$(id_of no-room)" Resources
	assert_equal "$(query '[.tables.reasons[] | "\(.name) \(.cause)"] | sort | join(",")' why --all-users)" \
		'after-train dependency,held held,no-room hardware,over-cap limit,sweep limit,zero-cap limit'
	assert_equal "$(query '[.tables.reasons[].name] | sort' why)" '["after-train","sweep"]'
	answer=$(muster why "$(id_of over-cap)" "$(id_of zero-cap)" "$(id_of after-train)" "$(id_of no-room)")
	assert_has "$answer" 'QoS nlp allows 1 node in all, with 1 node in use'
	assert_has "$answer" "The cap is filled by job $(id_of exclusive) (bob, 4 GPUs, until"
	assert_has "$answer" 'More hardware would not help.'
	assert_has "$answer" 'QoS frozen allows 0 nodes'
	assert_has "$answer" "It waits for job $(id_of train) to succeed."
	assert_has "$answer" "job $(id_of train) (alice, 4 GPUs, until"
}

@test "a job that is not submitted yet gets the answer that Slurm then gives" {
	cause() { query '.tables.reasons[0].cause' why "$@"; }

	assert_equal "$(cause --gpus 2 --gpu-type a100 --mem 64G --time 8h)" hardware
	assert_equal "$(cause --gpus 5)" impossible
	run ! submit alice --gres=gpu:5
	spread=$(query '.tables.suggestions[0].command' why --gpus 8 --gpu-type a100 --cpus 4 --mem 2G --time 1h)
	assert_has "$(as_user alice bash -c "${spread% SCRIPT} --test-only --wrap true" 2>&1)" 'on nodes gpu[01-02]'
	assert_equal "$(CLUSTER_USER=carol cause --cpus 1 --partition cpu --qos frozen)" limit
	assert_fails 2 'alice cannot submit with QoS nlp' why --gpus 1 --qos nlp

	# QoS vision is at its cap of two nodes, but one of those two has a free GPU.
	assert_equal "$(cause --gpus 1 --gpu-type v100 --qos vision)" limit
	assert_equal "$(cause --gpus 1 --gpu-type a100 --qos vision --time 5m)" priority
	id=$(submit alice -q vision --gres=gpu:a100:1)
	eventually 90 runs "$id"
	cancel "$id"
}

@test "a dependency that failed is followed to its root, and can never be met" {
	root=$(submit alice -p cpu --hold)
	middle=$(submit alice -p cpu -d "afterok:$root")
	last=$(submit alice -p cpu -d "afterany:$middle")
	eventually 60 has_reason "$last" Dependency
	assert_has "$(query '.tables.reasons[0].explanation' why "$last")" "at job $root, which is waiting itself (held)"
	as_admin scancel "$root"
	eventually 60 has_reason "$middle" DependencyNeverSatisfied
	assert_has "$(query '.tables.reasons[0].explanation' why "$last")" "can never be met: it waits for job $middle to end"
	cancel "$last"
	follow_advice alice "$middle" '.tables.reasons[0]' Dependency=
}

@test "following a suggestion starts the job: QoS, GPU type, memory, CPUs, time and a hold" {
	follow_advice bob "$(id_of over-cap)" '.tables.suggestions[0]' QOS=normal

	taker=$(submit alice --gres=gpu:a100:1)
	eventually 90 runs "$taker"
	id=$(submit alice --gpus=a100:1)
	eventually 60 has_reason "$id" 'Priority|Resources'
	follow_advice alice "$id" '.tables.suggestions[0]' v100
	cancel "$taker"

	id=$(submit alice --gres=gpu:v100:1 --mem=125G)
	eventually 60 has_reason "$id" 'Priority|Resources'
	follow_advice alice "$id" '.tables.suggestions[0]' MinMemoryNode=126976

	id=$(submit alice --gres=gpu:v100:1 -n 2 -c 8)
	eventually 60 has_reason "$id" 'Priority|Resources'
	follow_advice alice "$id" '.tables.suggestions[] | select(.change | test("CPUs"))' --cpus-per-task '--gres=gpu:v100:1 -n 2'

	id=$(submit alice -p short -w cpu01 -t 5:00:00)
	eventually 60 has_reason "$id" PartitionTimeLimit
	assert_has "$(muster why "$id")" 'It can never start as it is: it asks for 5h, and partition short allows 4h at most.'
	follow_advice alice "$id" '.tables.suggestions[] | select(.change | test("time"))'  TimeLimit=240

	follow_advice alice "$(submit alice -p cpu --hold)" '.tables.reasons[0]' 'scontrol release'
}

@test "a node that is planned for another partition's job is named, and a shorter limit gets it" {
	local id answer
	is_planned() { [[ $(as_admin squeue -h -n no-room -O SchedNodes) == gpu01* ]]; }
	eventually 60 is_planned
	assert_has "$(query '.tables.reasons[0].explanation' why --gpus 1 --gpu-type a100 --time 4h --partition short)" \
		"gpu01 is planned for job $(id_of no-room) of partition gpu"
	id=$(submit alice -p short -t 4:00:00 --gres=gpu:a100:1)
	eventually 60 has_reason "$id" '(Priority|Resources|Nodes required.*|ReqNodeNotAvail.*)'
	answer=$(query '.tables.reasons[0] | .cause + " " + .explanation' why "$id")
	assert_has "$answer" 'gpu01 is planned for job'
	assert_equal "${answer%% *}" priority
	follow_advice alice "$id" '[.tables.suggestions[] | select(.command | test("TimeLimit"))][0]' TimeLimit=180
}

@test "top shows the cluster, and says why a job waits" {
	screen_start 100 30 "$CLUSTER/run" -u alice "$CLUSTER/bin/muster" top --ascii
	screen_shows 'GPUs: 14 of 24 held, 2 usable now'
	screen_shows '^alice +6 +9 '
	screen_shows 'gpu01 @@#\.  gpu02 @@@@  gpu03 ###\.  gpu04 ####  gpu05 xxxx  gpu06 xxxx'
	press 3 / z e r o Enter
	screen_shows '3 Queue \(1\)'
	press w
	screen_shows 'QoS frozen allows 0 nodes'
	press q
	screen_shows '^left with 0, modes restored'
}

fair_share_of() { as_admin sshare -nP -A vision -u "$1" -o User,FairShare | awk -F'|' -v user="$1" '$1 == user { printf "%.2f", $2 }'; }
# Of one account, alice has used more than dave, whose job waits for the same GPUs.
tells_shares() {
	[[ $(query '.tables.reasons[0].explanation' why behind) == \
		*"because your fair share is $(fair_share_of alice) and theirs $(fair_share_of dave.longusername)."*'counts half after 7d'* ]]
}

@test "why takes a name, and gives the fair shares of sshare" {
	local id
	[[ ${TESTBED_RELEASE:-trixie} != bookworm ]] || skip "Slurm 22.05 has no shares for its first five minutes"
	id=$(submit alice -J behind --gres=gpu:a100:4)
	as_admin scontrol reconfigure # or else shares are worked out only every five minutes
	eventually 60 tells_shares || fail "$(muster why behind; as_admin sshare -a)"
	assert_equal "$(printf %.2f "$(query '.tables.reasons[0].fair_share' why behind)")" "$(fair_share_of alice)"
	cancel "$id"
}

# The tests from here on end the sample jobs, which makes Slurm count their minutes.

queue_is_empty() { [[ ! $(as_admin squeue -h) ]]; }
limit() { as_admin sacctmgr -i modify "$1" "$2" set "${@:3}" >/dev/null; }
explanation() { query '.tables.reasons[0].explanation' why "$@"; }
# minutes_of ACCOUNT USER TRES: the minutes that sshare counts.
minutes_of() { as_admin sshare -anP -o Account,User,GrpTRESRaw | sed -nE "s#^ *$1\|$2\|(.*,)?$3=([0-9]+).*#\2#p"; }

end_all_jobs() {
	train_has_run() { [[ $(as_admin squeue -h -n train -o %M) != 0:[01]? ]]; }
	eventually 60 train_has_run
	as_admin scancel -t PENDING
	as_admin scancel -t RUNNING
	eventually 60 queue_is_empty
}

@test "budgets have the figures of sshare and scontrol" {
	end_all_jobs
	limit account vision GrpTRESMins=gres/gpu=6000
	limit account science GrpTRESMins=billing=90000
	limit user alice GrpTRESMins=cpu=1200
	limit qos vision GrpTRESMins=gres/gpu:a100=3000
	limit account guests GrpTRESMins=cpu=600
	has_all() { [[ $(query '.tables.budgets | length' budget --all) == 5 ]]; }
	eventually 60 has_all
	# Each round of decay may take a minute off, so both are read until they agree.
	agrees() {
		local qos_used
		qos_used=$(as_admin scontrol -o show assoc_mgr flags=qos qos=vision | sed -nE 's/.*a100=3000\(([0-9]+).*/\1/p')
		((qos_used > 0)) && muster budget --json >budget.json &&
			assert_equal "$(jq -r '.tables.budgets[] | "\(.qos // .user // .account) \(.resource) \(.limit) \(.used * 60 | round)"' budget.json | sort)" \
				"alice cpu_hours 20 $(minutes_of vision alice cpu)
science billing_hours 1500 $(minutes_of science '' billing)
vision gpu_hours 100 $(minutes_of vision '' gres/gpu)
vision gpu_hours 50 $qos_used" &&
			assert_equal "$(jq '.tables.spenders[] | select(.budget == "vision" and .user == "alice") | .used * 60 | round' budget.json)" \
				"$(minutes_of vision alice gres/gpu)"
	}
	eventually 10 agrees || agrees
	assert_equal "$(jq -c '[.tables.budgets[] | [.half_life_s, .enforced, .per_day, .runs_out]] | unique' budget.json)" '[[604800,true,null,null]]'
	assert_equal "$(CLUSTER_USER=carol query '[.tables.budgets[].account]' budget)" '["guests"]'
}

@test "jobs commit their time limits to a budget, times their QoS's usage factor" {
	limit account guests GrpTRESMins=cpu=600 QOS+=scavenger
	limit qos scavenger UsageFactor=0.5
	eventually 90 runs "$(submit carol -p cpu -n 2 -t 60)"
	eventually 60 submit carol -p cpu -n 4 -t 120 -q scavenger --hold
	assert_equal "$(CLUSTER_USER=carol query '.tables.budgets[0] | [(.running | round), .waiting]' budget)" '[2,4]'
	as_admin scancel -u carol
}

@test "why and submit know a spent budget, and why has figures for the other limits" {
	local id
	limit account vision GrpTRESMins=gres/gpu=1
	is_spent() { [[ $(explanation --gpus 1) == 'Account vision has a budget of 1 GPU minute, with '* ]]; }
	eventually 60 is_spent
	assert_has "$(muster submit --gpus 1 --time 5m --name spent -- true 2>&1)" 'The job will wait, as account vision has a budget'
	eventually 60 has_reason "$(id_of spent)" AssocGrpGRESMinutes
	assert_has "$(explanation "$(id_of spent)")" 'once enough of that use has decayed (it halves in 7d)'
	assert_lacks "$(explanation --cpus 1 --partition cpu)" budget

	limit account nlp MaxTRESPerNode=gres/gpu=2 GrpTRESRunMins=cpu=120
	id=$(submit bob --gres=gpu:3)
	eventually 60 has_reason "$id" AssocMaxGRESPerNode
	assert_has "$(explanation "$id")" 'allows one job 2 GPUs on each node, and this job asks for 3'
	eventually 90 runs "$(submit bob -p cpu -n 2 -t 50)"
	id=$(submit bob -p cpu -n 2 -t 50)
	eventually 60 has_reason "$id" AssocGrpCPURunMinutesLimit
	assert_has "$(explanation "$id")" 'allows its running jobs 120 CPU minutes still to run, with '
	assert_has "$(explanation "$id")" 'this job needs 100 more'
}

@test "why counts licences, and a budget that Slurm hides is not said to be absent" {
	local id
	printf '%s\n' Licenses=matlab:2 PrivateData=usage >>"$CLUSTER/etc/slurm.conf"
	as_admin scontrol reconfigure
	eventually 60 submit alice -p cpu -L matlab:2 -J licensed
	eventually 90 runs "$(id_of licensed)"
	id=$(submit alice -p cpu -L matlab)
	eventually 60 has_reason "$id" Licenses
	assert_has "$(explanation "$id")" 'The cluster has 2 matlab licences, with 2 matlab licences in use, and this job needs 1 more'
	assert_has "$(query .notes budget)" 'Slurm keeps usage private'
	assert_has "$(query .notes why --gpus 1)" 'Slurm keeps usage private'
	assert_lacks "$(as_admin "$CLUSTER/bin/muster" budget --json | jq .notes)" private
}
