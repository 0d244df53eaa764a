#!/usr/bin/env bats
# Live use from a real Prometheus, and the views and mails that rest on it. Expected values are
# those that tests/support/prometheus_series.py feeds it.
# shellcheck disable=SC2154
load ../support/common
load ../support/slurm
load ../support/prometheus
load ../support/serve
load ../support/top

setup_file() {
	! command -v prometheus >/dev/null || prometheus_start main
}

teardown_file() { prometheus_stop_all; }

teardown() {
	serve_stop
	screen_stop
}

# running ID USER NODE GPUS TYPE [MORE_JSON]
running() {
	echo "{\"JobID\": $1, \"UserName\": \"$2\", \"NodeList\": \"$3\", \"NumCPUs\": 4, \"SubmitTime\": $((MUSTER_NOW - 9000)),
		\"StartTime\": $((MUSTER_NOW - 7200)), \"tres-alloc\": \"cpu=4,mem=16G,node=1,gres/gpu=$4,gres/gpu:$5=$4\"${6:+, $6}},"
}

# waiting ID USER REASON [TYPE]
waiting() {
	echo "{\"JobID\": $1, \"UserName\": \"$2\", \"State\": \"PENDING\", \"Reason\": \"$3\",
		\"tres-alloc\": \"cpu=1,mem=1G,node=1,gres/gpu=1${4:+,gres/gpu:$4=1}\"},"
}

node() { echo "{\"NodeList\": \"$1\", \"Gres\": \"gpu:$2:4\", \"GresUsed\": \"gpu:$2:$3\"},"; }

# queue [MORE_JOBS]
queue() {
	local jobs nodes
	jobs=$(
		running 1 ann n1 1 a100
		running 2 bob n1 2 a100 '"Name": "half\nBcc: x"'
		running 30 cat n2 1 v100 '"JobArrayID": "3_1", "Account": "zoo"'
		running 4 ann n2 1 v100
		running 5 ann n3 1 a100
		running 6 ann n3 1 a100
		running 7 dan n4 1 a100 "\"StartTime\": $((MUSTER_NOW - 3600))"
		running 8 ann n4 1 a100
		waiting 11 eve Resources a100
		waiting 12 eve Priority a100
		waiting 13 bob Priority
		waiting 14 fay JobHeldUser a100
		waiting 15 gus Dependency v100
	)
	jobs+=${1-}
	nodes=$(node n1 a100 3 && node n2 v100 2 && node n3 a100 2 && node n4 a100 2)
	slurm_stand_ins "[${jobs%,}]" "[${nodes%,}]"
}

# configure [LINE...]: lines are added at the end, which is under "prometheus".
configure() {
	cat >config.yaml <<-YAML
		outreach: {sender: staff@example.org, domain: example.org, sendmail: $STAND_INS/sendmail}
		prometheus:
		  url: ${url:-$(<"$PROMETHEUS/main/url")}
		  timeout: 5m
	YAML
	printf '%s\n' "${login-  user: staff$'\n'  password_file: password}" "$@" >>config.yaml
}

setup() {
	command -v prometheus >/dev/null || skip_unless_ci "it needs prometheus and promtool on PATH"
	isolate
	export MUSTER_NOW=$PROMETHEUS_NOW MUSTER_CONFIG=$PWD/config.yaml no_proxy='*'
	(umask 077 && echo 'open sesame' >password)
	stand_in sendmail <<<"cat >>'$PWD/mails'"
	queue
	configure
}

queries_of() {
	local before
	before=$(wc -l <"$PROMETHEUS/main/queries")
	muster "$@" >/dev/null
	echo $(($(wc -l <"$PROMETHEUS/main/queries") - before))
}

@test "jobs, who and nodes show each exporter's GPUs, and unknown where none has a fresh reading" {
	assert_equal "$(query '[.tables.jobs[] | select(.state == "RUNNING") | [.id, .gpu_now_pct, .idle_gpus]] | sort' jobs)" \
		'[["1",80,0],["2",50,1],["3_1",0,1],["4",0,0],["5",null,null],["6",null,null],["7",0,1],["8",25,0]]'
	assert_equal "$(query '.tables.holders[] | select(.user == "ann") | [.gpus, .measured_gpus, .gpu_now_pct, .busy_gpus]' who)" '[5,3,35,2]'
	assert_equal "$(query '[.tables.nodes[] | [.name, .busy_gpus, .idle_gpus]]' nodes)" \
		'[["n1",2,1],["n2",0,1],["n3",null,null],["n4",1,1]]'
	assert_equal "$(query '[.tables.node_use[] | [.name, .idle_gpus]]' who)" '[["n1",1],["n2",1],["n4",1]]'
	assert_has "$(muster who)" '3 held GPUs have been idle for 30m'
}

@test "job gives a running job's use so far and now, for each GPU, with the age of the reading" {
	run -0 query '.tables.jobs[0] | [.cpu_pct, .mem_pct, .gpu_pct, .gpu_mem_pct] | map(round)' job 1
	assert_equal "$output" '[50,50,80,38]'
	assert_equal "$(query '[.tables.gpus[] | [.node, .gpu, .gpu_pct, .gpu_now_pct, .state, .age_s, .power_w, .mem_now_bytes / 1073741824]]' job 2)" \
		'[["n1","1",100,100,"busy",10,250,20],["n1","2",25,0,"idle",10,250,20]]'
	assert_has "$(muster job 2)" '1 of the 2 has been idle for 1h 29m, since 2026-03-10 10:30.'
	assert_has "$(muster job 1)" 'Now it uses 2.0 CPUs and 4G of memory (prometheus'
	assert_equal "$(query '.tables.jobs[0] | [.gpu_pct, .gpu_mem_pct]' job 3_1)" '[0,25]'
	assert_equal "$(query '.tables.jobs[0].gpu_pct' job 6)" null
}

@test "a job that has ended gets its figures from Prometheus, over its own span alone" {
	local tres=cpu=4,mem=16G,node=1,gres/gpu=2
	printf '%s\n' 'JobID|User|State|Start|End|NodeList|AllocTRES' \
		"2|bob|COMPLETED|$((MUSTER_NOW - 7200))|$((MUSTER_NOW - 3600))|n1|$tres" >jobs.psv
	muster ingest jobs.psv
	assert_equal "$(query '[.tables.jobs[0].gpu_pct, .tables.gpus[].gpu_pct]' job 2)" '[75,100,50]'
}

@test "waste --now lists the idle GPUs, since when, and who waits for their type" {
	# For an A100 wait eve and bob, for a V100 only bob; held and dependent jobs wait for neither.
	assert_equal "$(query '[.tables.idle[] | [.id, .user, .gpus, .idle_gpus, .idle_s, .people_waiting]]' waste --now)" \
		'[["3_1","cat",1,1,7190,1],["2","bob",2,1,5390,1],["7","dan",1,1,3590,2]]'
	assert_equal "$(query '.tables.totals[0] | [.idle_gpus, .measured_gpus, .gpus]' waste --now)" '[3,7,9]'
	assert_equal "$(query '[.tables.idle[].id]' waste --now --idle-after 100m)" '["3_1"]'
	assert_equal "$(query '[.tables.idle[].id] | sort' waste --now --idle-after 10)" '["2","3_1","4","7"]'
	assert_equal "$(query '[.tables.idle[].id]' waste --now --user bob)" '["2"]'
	configure 'waste: {idle_after: 1h, exempt: {users: Bob@example.org}}'
	assert_equal "$(query '[.tables.idle[].id]' waste --now)" '["3_1"]'
	assert_fails 2 '--since is about past jobs' waste --now --since 2026-01-01
	assert_fails 2 '--idle-after goes with --now' waste --idle-after 1h
}

@test "a suspended job, and one that has just started anew, are not idle" {
	slurm_stand_ins "[$(running 30 cat n2 1 v100 "\"StartTime\": $((MUSTER_NOW - 600))")
		$(running 2 bob n1 2 a100 '"State": "SUSPENDED"' | sed '$s/,$//')]" "[$(node n2 v100 1 | sed 's/,$//')]"
	assert_equal "$(query '[.tables.idle, .tables.totals[0].measured_gpus]' waste --now)" '[[],1]'
}

@test "a view costs the same few queries for three hundred jobs as for eight" {
	local few
	few="$(queries_of who) $(queries_of waste --now)"
	assert_equal "$few" '3 4'
	queue "$(for id in {100..400}; do running "$id" zed n3 1 a100; done)"
	assert_equal "$(queries_of who) $(queries_of waste --now)" "$few"
	assert_equal "$(query '[.tables.idle[].id]' waste --now)" '["3_1","2","7"]'
}

@test "top's map tells idle GPUs from busy ones" {
	screen_start 120 40 muster top --ascii
	screen_shows 'n1 ##o\. +n2 #o\.\. +n3 ##\.\. +n4 #o\.\.'
	screen_shows '# held +o idle'
}

@test "in the dashboard, people see the use of their own jobs and their group's alone" {
	(umask 077 && echo "$PROXY_SECRET" >secret)
	configure 'pis: {zoo: [pia]}' 'scheduler: {timeout: 10m}' 'serve: {query_limit: 10m, proxy: {secret_file: secret}}'
	serve_start
	await_snapshot
	assert_equal "$(get '/api/v1/waste?now=true' | jq -c '[.tables.idle[].id]')" '["3_1","2","7"]'
	assert_equal "$(get_as bob '/api/v1/waste?now=true' | jq -c '[.tables.idle[].id]')" '["2"]'
	assert_equal "$(get_as pia /api/v1/who | jq -c '[.tables.node_use[].name, (.tables.jobs[] | select(.gpu_now_pct).id)]')" '["n2","3_1"]'
	assert_equal "$(get_as bob /api/v1/nodes | jq -c '[.tables.nodes[].measured_gpus]')" '[2,0,0,0]'
	assert_lacks "$(get_as bob '/api/v1/job?id=1')" prometheus
	assert_equal "$(status_of get '/api/v1/job?id=1&probe=true')" 400
}

@test "in the dashboard, a plot is hidden from strangers, and a server that fails is no missing profile" {
	(umask 077 && echo "$PROXY_SECRET" >secret)
	configure 'scheduler: {timeout: 10m}' 'serve: {query_limit: 10m, proxy: {secret_file: secret}}'
	serve_start
	await_snapshot
	assert_equal "$(get_as bob '/api/v1/plot?jobid=2' | jq -r '.tables.jobs[0].source')" prometheus
	assert_equal "$(status_of get_as bob '/api/v1/plot?jobid=3_1&if-any')" 204
	echo 'shut sesame' >password
	assert_equal "$(status_of get_as bob '/api/v1/plot?jobid=2&if-any')" 500
}

@test "outreach --now writes once for each job, and keeps to snoozes, the cap and the cool-down" {
	statuses() { query '[.tables.recipients[] | "\(.user) \(.status)"] | join(", ")' outreach --now "$@"; }
	assert_equal "$(statuses)" 'cat due, bob due, dan due'
	run -0 muster outreach --now --email --user bob
	assert_has "$(tr -s ' \n' ' ' <<<"$output")" '1 of 2 GPUs idle for 1h 29m, since 10 March at 10:30 UTC. 1 person is waiting'
	assert_has "$output" 'muster job 2'
	assert_equal "$(statuses --send --to staff@example.org)" 'cat rehearsed, bob rehearsed, dan rehearsed'
	rm mails
	muster outreach snooze dan --for 7
	assert_equal "$(statuses --send --max-mails 1)" 'cat sent, bob over the cap, dan snoozed'
	assert_equal "$(statuses --send)" 'cat nothing new, bob sent, dan snoozed'
	assert_equal "$(statuses --send --cool-down 0)" 'cat nothing new, bob nothing new, dan snoozed'
	assert_equal "$(grep -c '^Subject: Idle GPUs' mails) $(grep -c '^Bcc' mails)" '2 0'

	# Another idle job of cat's waits for the end of the cool-down, and is then told of alone.
	sed -i '/"JobID": 4,/s/ann/cat/' "$STAND_INS/squeue.json"
	assert_equal "$(statuses --idle-after 10m --user cat)" 'cat cooling down'
	run -0 muster outreach --now --idle-after 10m --user cat --cool-down 0 --email
	assert_has "$output" 'Job 4 '
	assert_lacks "$output" 'Job 3_1'
}

@test "outreach --now sends nothing on a day off, or without readings" {
	sed -i 's/^outreach: {/&holidays: 2026-03-10, /' config.yaml
	run -0 muster outreach --now --send
	assert_has "$output" 'not a working day'
	configure
	MUSTER_NOW=$((MUSTER_NOW + 3600)) run -0 muster outreach --now --send
	assert_has "$output" 'Whether any held GPU is idle is not known.'
	[[ ! -e mails ]]
}

@test "doctor names the exporters, their cover, and the step that would raise it" {
	run -0 query '.tables.checks[] | select(.check == "sources" or .check == "cover") | .detail, .remedy' doctor
	assert_has "$output" "Prometheus, with Jobstats' GPU exporter and Jobstats' cgroup exporter and dcgm-exporter"
	assert_has "$output" '77% of the 9 GPUs held now (prometheus)'
	assert_has "$output" 'muster record --node'
}

@test "a refused login, a wrong address or the server's limit costs the use and gives the cause" {
	says() {
		run --separate-stderr -0 muster jobs --json
		assert_has "$(jq -r '.notes[]' <<<"$output")" "$1"
		assert_equal "$(jq -c '[.tables.jobs[].gpu_now_pct] | unique' <<<"$output")" '[null]'
		assert_lacks "$output$stderr" sesame
	}
	login='' configure && says 'it wants a login'
	configure && echo 'shut sesame' >password && says 'it refuses the login (HTTP 401)'
	echo 'open sesame' >password
	url=$(<"$PROMETHEUS/main/url")/elsewhere configure && says "HTTP 404: what answers there is not Prometheus's API"
	url=http://staff:sesame@127.0.0.1 configure && says 'have keys of their own'
	prometheus_start small --query.max-samples=2
	url=$(<"$PROMETHEUS/small/url")/ configure && says 'HTTP 422: it says: query processing would load too many samples'
	assert_equal "$(query '.tables.checks[] | select(.check == "prometheus").status' doctor)" warning
	configure && chmod o+r password && says 'other users can open'
}

@test "a bearer token reaches the server" {
	# Prometheus leaves tokens to a proxy in front of it.
	"$MUSTER_PYTHON" "$ROOT/tests/support/token_proxy.py" "$(<"$PROMETHEUS/main/url")" let-me-in 3>&- >port &
	mkdir "$PROMETHEUS/proxy" && echo $! >"$PROMETHEUS/proxy/pid"
	until [[ -s port ]]; do kill -0 $! && sleep 0.1; done
	(umask 077 && echo let-me-in >token)
	url=127.0.0.1:$(<port) login='  token_file: token' configure
	assert_equal "$(query '.tables.totals[0].idle_gpus' waste --now)" 3
	echo another >token
	assert_equal "$(query '.tables.totals[0].idle_gpus' waste --now)" null
}
