#!/usr/bin/env bats
# The status report on stand-ins. tests/cluster/slurm_why.bats checks it against a real Slurm.
load ../support/common
load ../support/slurm
load ../support/spur

setup() { isolate; }

# job ID USER QOS STATE NODE_LIST REASON [NAME]
job() {
	jq -n --args '$ARGS.positional as [$id, $user, $qos, $state, $nodes, $reason, $name] |
		{JobID: $id, JobArrayID: $id, UserName: $user, Account: "lab", QOS: $qos, Partition: "gpu", State: $state, NodeList: $nodes,
		 Reason: $reason, NumNodes: 1, NumCPUs: 4, "tres-alloc": "cpu=4,gres/gpu=1,gres/gpu:a100=1", Name: ($name // "job")}' "$@"
}

# Eight nodes of four GPUs: n1 and n2 are in use, and n6 is drained.
small_cluster() {
	slurm_stand_ins "$({
		job 1 ann team RUNNING n1 None $'<b>x</b> | *y* \e[31m'
		job 2 bo team RUNNING n1 None
		job 3 ann spot RUNNING n2 None
		job 4 bo team PENDING '' QOSGrpNodeLimit
		job 5 bo open PENDING '' JobHeldUser
	} | jq -s .)" "$(jq -n '[range(1; 9) | (if . < 3 then 3 - . else 0 end) as $held | {NodeList: "n\(.)", Partition: "gpu*",
		StateComplete: (if . < 3 then "mixed" elif . == 6 then "idle+drain" else "idle" end),
		CPUsState: "\(4 * $held)/0/0/16", Gres: "gpu:a100:4", GresUsed: "gpu:a100:\($held)"}]')"
	stand_in scontrol <<-'SCRIPT'
		case $* in
		*config*) printf '%s\n' 'ClusterName = tiny' 'AccountingStorageEnforce = associations,limits' 'PreemptType = preempt/qos' \
			"AccountingStorageType = ${STORAGE:-accounting_storage/slurmdbd}" "PrivateData = ${PRIVATE:-none}" ;;
		*partition*) echo 'PartitionName=gpu AllowAccounts=ALL AllowQos=ALL Default=YES MaxTime=1-00:00:00 State=UP' ;;
		*assoc_mgr*) echo 'QOS=open(2) GrpJobs=N(7) GrpSubmitJobs=N(9) GrpTRES=cpu=N(28),node=20(5),gres/gpu=N(11)' ;;
		esac
	SCRIPT
	stand_in sacctmgr <<-'SCRIPT'
		[[ ! ${BROKEN-} ]] || { echo 'sacctmgr: error: Connection refused' >&2; exit 1; }
		case $3 in
		qos) printf '%s\n' 'team|10|spot|cluster||||node=1,gres/gpu=8||||||||' 'open|5|spot|cluster||||node=20||||||||' \
			"spot|0||requeue||||${SPOT_CAP-}||||||||" 'shut|0||cluster||||gres/gpu=0||||||||' ;;
		assoc) printf '%s\n' "tiny|lab|||root|||||||${LAB_CAP-}||" 'tiny|lab|ann|||open,spot,team|team|||||||' 'other|far|ann|||open||||||||' ;;
		user) echo 'ann|lab' ;;
		esac
	SCRIPT
}

insight() { jq -r --arg kind "$1" '.tables.insights[] | select(.kind == $kind) | .text' report.json; }

@test "each insight appears when it applies, with its figures" {
	small_cluster
	muster status --user ann --nodes 5 -o report.json
	assert_has "$(insight fit)" 'A job of 5 whole nodes fits now in partition gpu with QoS open: 5 nodes have room'
	assert_equal "$(insight shared_nodes)" "ann shares n1 with other users' jobs (job 1)."
	assert_has "$(insight preemptible)" 'ann has 1 job in the preemptible QoS spot (3), while QoS'
	assert_equal "$(insight pending)" '2 jobs wait: 1 at a cap, 1 held.'
	assert_equal "$(insight at_cap)" 'QoS team is at its cap, with 1 job held back, while the preemptible QoS spot has room.'
	assert_has "$(insight oversubscribed)" 'they add up to 21 nodes, and 7 are usable'
	assert_has "$(insight cap_above_cluster)" 'QoS open has a cap of 20 nodes, but the whole cluster has 8'
	assert_has "$(insight idle_run)" 'n[3-5] (3 nodes)'
	assert_equal "$(jq -c '[.tables.accounts[].account], [.tables.qos_limits[] | [.qos, .node_cap, .gpu_cap, .used_pct]]' report.json)" \
		$'["lab"]\n[["open",20,null,0],["shut",null,0,null],["spot",null,null,null],["team",1,8,100]]'
	assert_equal "$(jq -c '.tables.qos_summary[0] | [.oversubscription, .full_qos, .zero_cap_qos, .held_by_cap]' report.json)" '[3,"team","shut",1]'

	muster status --user nobody --nodes 6 -o report.json
	assert_has "$(insight fit)" 'A job of 6 whole nodes does not fit now'
	assert_equal "$(insight shared_nodes)$(insight preemptible)" ''
	assert_equal "$(jq -c '[.tables.jobs, .tables.users] | map(length)' report.json)" '[0,2]'
}

@test "an account at its cap is pointed to a preemptible QoS only if that gets round the cap" {
	small_cluster
	jq '. + [$job]' --argjson job "$(job 6 ann open PENDING '' AssocGrpGRES)" "$STAND_INS/squeue.json" >jobs.json
	mv jobs.json "$STAND_INS/squeue.json"
	LAB_CAP=gres/gpu=3 muster status -o report.json
	assert_equal "$(insight account_at_cap)" 'An account is at its cap: lab (3 GPUs; 1 job held back).'
	LAB_CAP=gres/gpu=3 SPOT_CAP=gres/gpu=9 muster status -o report.json
	assert_has "$(insight at_cap)" 'Account lab is at its cap of 3 GPUs, with 1 job held back, while the preemptible QoS spot has room.'
}

@test "--save writes the same sections and tables as Markdown and HTML, and names as plain text" {
	small_cluster
	export MUSTER_NOW=2026-03-01T14:30:05Z
	assert_equal "$(muster status --user ann --save out/new)" $'out/new/status-20260301-143005.md\nout/new/status-20260301-143005.html'
	assert_has "$(muster status --save out/new)" status-20260301-143005-2.md
	markdown=$(<out/new/status-20260301-143005.md) html=$(<out/new/status-20260301-143005.html)
	assert_equal "$(grep -c '^## \([0-9]*\\\?\. \|Insights\)' <<<"$markdown")" 11
	assert_equal "$(sed -n 's/^## //p' <<<"$markdown" | tr -d "\\\\")" "$(grep -o '<h2[^>]*>[^<]*' <<<"$html" | sed 's/.*>//')"
	assert_equal "$(grep -c '^| *:\?--' <<<"$markdown")" "$(grep -o '<table' <<<"$html" | wc -l)"
	assert_has "$markdown" 'sacctmgr show qos'
	assert_has "$(query '.tables.commands[].command' status)" "-O \$'JobID:\\x1f,JobArrayID:"
	assert_lacks "$markdown" x1f
	assert_has "$html" '&lt;b&gt;x'
	assert_lacks "$html$markdown" '<b>x'
	assert_lacks "$html$markdown" $'\e'
	touch file
	assert_fails 1 file status --save file/below
}

@test "without accounting the rest is shown, with a note; and who does not ask for it" {
	small_cluster
	export BROKEN=1
	assert_has "$(query '.notes[]' status)" 'Accounts, QoS and their limits are not known: '
	assert_has "$(query '.notes[]' status)" 'Connection refused'
	assert_has "$(muster status)" 'Left out, as Slurm gives nothing for them: 1. Accounts and QoS; 3. QoS limits against use.'
	assert_has "$(STORAGE=accounting_storage/none query '.notes[]' status)" 'no accounting database'
	assert_equal "$(query '.notes' who)" '[]'
}

@test "where jobs are private, a QoS's use is the controller's own count" {
	small_cluster
	assert_equal "$(PRIVATE=jobs,usage query '.tables.qos_limits[0] | [.running, .nodes, .used_pct, .gpus]' status)" '[7,5,25,11]'
}

@test "on Spur it gives the sample's totals, and says that a cap of 0 is not enforced" {
	spur_stand_ins
	MUSTER_NOW=2026-09-15T12:00:00Z muster status --user heron -o report.json
	assert_equal "$(jq -r '.tables |
		(.users[] | ["user", .user, .]), (.qos_use[] | ["qos", .qos // "(none)", .]), (.account_use[] | ["account", .account, .]),
		(.queue[] | ["all", "all", .]) |
		.[:2] + (.[2] | [.running, .nodes, .nodes_per_job, .gpus, .pending, .pending_nodes, .gpus_pending]) | @tsv' report.json | sort)" \
		"$(sed 1d "$FIXTURES/spur/totals.tsv" | cut -f 1-5,7-10 | sort)"
	assert_equal "$(jq -r '.tables.qos_limits[] | [.qos, .held_by_cap] | @tsv' report.json)" \
		"$(grep '^qos.[a-z]' "$FIXTURES/spur/totals.tsv" | cut -f 2,11)"
	assert_equal "$(jq -c '[.tables.qos_limits[] | [.node_cap, .used_pct]]' report.json)" '[[null,null],[4,100],[0,null],[2,50]]'
	assert_has "$(muster status)" 'does not enforce it'
}
