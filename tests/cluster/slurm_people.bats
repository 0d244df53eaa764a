#!/usr/bin/env bats
# What each person may see and do at a site whose Slurm keeps jobs private. alice keeps the store,
# and shares it with the group staff, which carol is in. bob and dave are outside it.
# shellcheck disable=SC2154,SC2016
load ../support/common
load ../support/cluster
load ../support/serve

setup_file() {
	cluster_start slurm --no-jobs
	[[ $CLUSTER ]] || return 0
	echo PrivateData=jobs >>"$CLUSTER/etc/slurm.conf"
	as_admin scontrol reconfigure
	echo 'staff:x:61500:alice,carol' >"$CLUSTER/group" && grep -v ^staff: "$CLUSTER/etc/group" >>"$CLUSTER/group"
	cat "$CLUSTER/group" >"$CLUSTER/etc/group"
	install -d -m 777 "$CLUSTER/site"
	install -m 644 /dev/stdin "$CLUSTER/site.yaml" <<-YAML
		store: {path: $CLUSTER/site/store, group: staff}
		staff: [sam]
		pis: {vision: [pia]}
		scheduler: {timeout: 10m}
		serve: {query_limit: 10m, proxy: {user: 0}}
	YAML
	eventually 90 as_user bob sbatch -J earlier -p cpu --wrap true
	as_user alice sbatch -J secret_training --gres=gpu:a100:4 -w gpu01 --wrap 'sleep 9000'
	as_user carol sbatch -J secret_guest --gres=gpu:v100:1 --wrap 'sleep 9000'
	eventually 90 bash -c '[[ $("$0" squeue -h -t running | wc -l) == 2 && $("$0" sacct -anXP -j 1 -o State) == COMPLETED ]]' "$CLUSTER/run"
	as_user bob sbatch -J behind --gres=gpu:a100:1 -w gpu01 --wrap true
	as_user alice muster ingest --config "$CLUSTER/site.yaml" --since yesterday
}
teardown_file() { cluster_stop; }

setup() {
	cluster_enter
	# shellcheck disable=SC2317
	muster() { as_user "${CLUSTER_USER:-bob}" env "MUSTER_CONFIG=$CLUSTER/site.yaml" muster "$@"; }
}

@test "someone outside the store's group sees their own jobs, and is told how to see a group's" {
	assert_equal "$(query '.tables.jobs[0].name' job 1)" earlier
	assert_equal "$(query '[.tables.jobs[].user] | unique' jobs --me --days-back 1)" '["bob"]'
	assert_equal "$(query '[.tables.usage[].user]' report usage --me)" '["bob"]'
	assert_has "$(query '.notes[]' waste --me)" 'closed to you'
	muster submit --like 1 --dry-run -- true
	assert_fails 1 'add you to the Unix group staff' report pi -A nlp
	assert_equal "$(CLUSTER_USER=carol query '[.tables.usage[].user] | index("alice") != null' report usage)" true
}

@test "the store's group shares one ledger, and nobody else can send" {
	CLUSTER_USER=carol muster outreach snooze bob --for 3
	assert_equal "$(CLUSTER_USER=alice query '[.tables.log[] | .by]' outreach log)" '["carol"]'
	CLUSTER_USER=alice muster outreach snooze bob --for 0
	assert_fails 1 'set outreach.ledger' outreach snooze alice --for 3
}

@test "fairshare gives the figures of sshare" {
	assert_near "$(CLUSTER_USER=alice query '.tables.shares[] | select(.account == "vision").fair_share' fairshare)" \
		"$(as_admin sshare -nP -A vision -u alice -o User,FairShare | sed -n 's/^alice|//p')"
}

@test "behind a proxy, a viewer sees no more of the queue than Slurm would show them" {
	local socket=$CLUSTER/site/http.sock
	as_admin env "PATH=$CLUSTER/bin:/usr/bin:/bin" "MUSTER_CONFIG=$CLUSTER/site.yaml" \
		bash -c 'echo $$ >serve.pid; exec muster serve --listen unix:site/http.sock --refresh 1h' 3>&- &
	seen_by() { curl -s --unix-socket "$socket" -H "X-Forwarded-User: $1" "http://localhost$2"; }
	sees_queue() { [[ $(seen_by sam /api/v1/jobs) == *secret_guest* ]]; }
	eventually 120 sees_queue
	for path in /metrics /api/v1/{who,'who?by=account',jobs,nodes,status,why,'why?all-users','why?gpus=4&gpu-type=a100','fairshare?all-users',node/gpu01,job/2,job/3,search/secret}; do
		seen_by sam "$path" >>sam.txt
		seen_by bob "$path" >>bob.txt
		seen_by pia "$path" >>pia.txt
	done
	held=$(seen_by bob /api/v1/who | jq '[.tables.gpu_types[].gpus_held] | add')
	as_admin bash -c 'kill "$(<serve.pid)"'
	named() { grep -oE 'secret_\w+|alice|carol|bob' "$1" | sort -u | xargs; }
	assert_equal "$(named sam.txt)" 'alice bob carol secret_guest secret_training'
	assert_equal "$(named bob.txt)" bob
	# bob has a share in vision too, but his jobs are under nlp.
	assert_equal "$(named <(grep -v '"account": "vision", "fair_share"' pia.txt))" 'alice secret_training'
	assert_lacks "$(<bob.txt)" 'job 2 '
	assert_equal "$held" 5
}

# Last, as it changes the queue.
@test "the live pages keep one moment, and say when it is old" {
	need_browser
	[[ ${TESTBED_RELEASE:-trixie} != bookworm ]] || skip "the pages are the same on every release"
	# Not exec: the sandbox's nsenter would stop with the server, and stay stopped.
	as_admin env "PATH=$CLUSTER/bin:/usr/bin:/bin" "MUSTER_CONFIG=$CLUSTER/site.yaml" MUSTER_TOKEN=staffs \
		bash -c 'muster serve --listen unix:site/live.sock --refresh 2 & echo $! >serve.pid; wait' 3>&- &
	eventually 90 test -S "$CLUSTER/site/live.sock"
	URL=http://localhost TOKEN=staffs await_snapshot --unix-socket "$CLUSTER/site/live.sock"
	SOCKET=$CLUSTER/site/live.sock TOKEN=staffs RUN=$CLUSTER/run SERVER=$(<"$CLUSTER/serve.pid") \
		CONTROLLER_PID_FILE=$CLUSTER/state/slurmctld.pid node "$ROOT/tests/web/changing.test.js" 3>&-
	as_admin bash -c 'kill "$(<serve.pid)"'
}
