#!/usr/bin/env bats
# The HTTP API: its answers, its limits, and how it bears faults.
# shellcheck disable=SC2154,SC2016
load ../support/common
load ../support/determined
load ../support/serve
load ../support/slurm

setup() { isolate; }
teardown() { serve_stop; }
teardown_file() { determined_stop; }

two_holders() {
	slurm_stand_ins '[{"JobID": 1, "NodeList": "g1", "tres-alloc": "cpu=1,gres/gpu=3"},
		{"JobID": 2, "UserName": "o\"tt\\er", "Account": "nlp", "NodeList": "g1", "tres-alloc": "cpu=1,gres/gpu=1"},
		{"JobID": 3, "State": "PENDING", "tres-alloc": "cpu=1,gres/gpu=5,gres/gpu:a100=5"}]' \
		'[{"NodeList": "g1", "Gres": "gpu:a100:6", "GresUsed": "gpu:a100:4"}]'
}

# Puts a script before squeue, which counts its calls and runs the file `fault` if there is one.
watch_squeue() {
	mv "$STAND_INS/squeue" "$STAND_INS/sound-squeue"
	stand_in squeue <<-SCRIPT
		[[ \$* != *-O* ]] || echo >>"$PWD/readings"
		[[ ! -e $PWD/fault ]] || . "$PWD/fault"
		exec sound-squeue "\$@"
	SCRIPT
}

is_marked_old() { get /api/v1/who --head | grep -qi '^Muster-Snapshot-Old: true'; }

# assert_error STATUS PART PATH [CURL_OPTION...]
assert_error() {
	assert_equal "$(get "${@:3}" --output error.json --write-out '%{http_code} %{content_type}')" "$1 application/json"
	assert_equal "$(jq .error.status error.json)" "$1"
	assert_has "$(jq -r .error.message error.json)" "$2"
}

@test "answers are the command line's" {
	serve_start --demo
	assert_has "$(<serve.out)" "ssh -N -L ${URL##*:}:127.0.0.1:${URL##*:} "
	# The server's snapshot has every part, and so it knows more facts.
	assert_equal "$(get '/api/v1/who/otter?by=gpu_type' | jq -c 'del(.facts, .notes)')" "$(query 'del(.facts, .notes)' who otter --by gpu-type --demo)"
	# Threads add in any order, so the last digits of a sum vary.
	get '/api/v1/report/usage?by=account&days_back=7' >served.json
	muster report usage --by account --days-back 7 --demo --json >printed.json
	assert_equal "$(jq -c '(.. | numbers) = 0' served.json)" "$(jq -c '(.. | numbers) = 0' printed.json)"
	jq -se 'map([.. | numbers]) | transpose | all(.[0] - .[1] | fabs < 1e-4)' served.json printed.json
	waiting=$(query '.tables.jobs[0].id' jobs --state pending --demo)
	assert_equal "$(get "/api/v1/job/$waiting" | jq -c '[.tables, .notes]')" "$(query '[.tables, .notes]' job "$waiting" --demo)"
	assert_equal "$(get '/api/v1/jobs?me&format=csv&sort=-gpus')" "$(muster jobs --me --sort -gpus --demo --csv)"
	assert_equal "$(get /api/v1/nodes -H 'Accept: text/csv')" "$(muster nodes --demo --csv)"

	get '/api/v1/nodes?sort=-name&page-size=3&page=2' --dump-header headers >page.json
	muster nodes --demo --sort -name --json >all.json
	assert_equal "$(jq -c .tables.nodes page.json)" "$(jq -c '.tables.nodes[3:6]' all.json)"
	assert_has "$(<headers)" "Muster-Rows: nodes=$(jq '.tables.nodes | length' all.json), "
	assert_equal "$(get '/api/v1/nodes?page-size=999999999999999999&page=999999999999999999' | jq -c .tables.nodes)" '[]'
}

@test "errors are JSON with the right status, and nothing local is within reach" {
	serve_start --demo
	assert_error 404 "did you mean 'report/usage'" /api/v1/report/usge
	assert_error 404 'more parts' /api/v1/nodes/gpu01
	assert_error 404 99999999 /api/v1/job/99999999
	assert_equal "$(status_of get '/api/v1/job/99999999?if-any')" 204
	assert_error 400 "did you mean '--user'" '/api/v1/who?usr=x'
	assert_error 400 "--days-back takes a number" '/api/v1/report/usage?days-back=soon'
	assert_error 400 NUL '/api/v1/who?user=a%00b'
	assert_error 400 '--page-size' '/api/v1/who?page=2'
	assert_error 405 'use GET' /api/v1/who --request POST
	assert_error 413 'no body' /api/v1/who --request GET --data x
	assert_error 414 'longer than' "/api/v1/who?user=$(printf '%9000s' '' | tr ' ' x)"
	assert_equal "$(status_of get /api/v1/who -H "Filler: $(printf '%40000s' '' | tr ' ' x)")" 431
	for option in db dbfile store config output master scheduler demo; do
		assert_error 400 'not available over HTTP' "/api/v1/report/usage?$option=x"
	done
	for command in serve ingest submit outreach sql export capture batch/cancel; do
		assert_error 404 'no view' "/api/v1/$command"
	done
	for file in /static/../openapi.json /static/vendor/../../query/views.sql /static/%2e%2e/access.c; do
		assert_error 404 'nothing at this path' "$file"
	done

	get /api/v1/openapi.json >openapi.json
	assert_equal "$(jq -c '.paths["/who"].get.parameters[] | select(.name == "by") | .schema' openapi.json)" \
		'{"type":"string","default":"user","enum":["user","account","qos","partition","gpu-type"]}'
	assert_equal "$(jq -c '.paths["/who/{user}"].get.parameters[0] | [.name, .in, .required]' openapi.json)" '["user","path",true]'
	assert_equal "$(jq -c '[.paths[].get.parameters[]?.name] | unique | map(select(test("^(db|store|from|config|output|sql|master|userlist)$|file|dir")))' openapi.json)" '[]'
}

@test "a crowd costs one reading, and the gauges are the cluster's" {
	two_holders
	watch_squeue
	{ echo "$SACCT_HEADER" && past_job 9 ann vision train 2; } >past.psv
	serve_start --refresh 1h --db past.psv
	await_snapshot
	assert_equal "$(get '/api/v1/jobs' | jq -c '[.tables.jobs[].id] | sort')" '["1","2","3"]'
	assert_equal "$(get '/api/v1/jobs?all' | jq -c '[.tables.jobs[].id]')" '["9"]'
	curl --silent --fail --noproxy '*' --parallel -H "Authorization: Bearer $TOKEN" \
		"$URL/api/v1/{who,jobs,nodes,status,why}?limit=[1-8]" >/dev/null
	run get /metrics
	for sample in 'muster_scheduler_up 1' 'muster_gpus{gpu_type="a100"} 6' 'muster_gpus_held{gpu_type="a100"} 4' \
		'muster_gpus_usable{gpu_type="a100"} 2' 'muster_gpus_pending{gpu_type="a100"} 5' \
		'muster_user_gpus_held{user="o\"tt\\er"} 1' 'muster_user_gpus_pending{user="heron"} 5' \
		'muster_account_gpus_held{account="vision"} 3'; do
		assert_has "$output" $'\n'"$sample"$'\n'
	done
	assert_equal "$(wc -l <readings)" 1
}

@test "with the scheduler down the last snapshot stays, marked as old, and a hung call does not delay the end" {
	two_holders
	watch_squeue
	echo 'echo Unable to contact slurm controller >&2; exit 1' >fault
	echo 'scheduler: {timeout: 1h}' >patient.yaml
	serve_start --refresh 1 --config patient.yaml
	assert_error 503 'Unable to contact slurm controller' /api/v1/who
	assert_has "$(get /metrics)" 'muster_scheduler_up 0'

	mv fault old-fault
	await_snapshot
	mv old-fault fault
	until get /api/v1/who >old.json && grep -q 'Unable to contact' old.json; do sleep 0.2; done
	is_marked_old
	assert_equal "$(jq '.tables.totals[0].gpus_held' old.json)" 4
	assert_has "$(jq -r '.notes[-1]' old.json)" "The cluster's state is old"

	echo "echo \$\$ >$PWD/hung; exec sleep 3000" >new-fault && mv new-fault fault
	until [[ -s hung ]]; do is_marked_old && sleep 0.2; done
	serve_stop
	run ! kill -0 "$(<hung)"
}

@test "a hung call to Determined does not delay the end" {
	determined_start
	determined_login
	determined_faults '{"/api/v1/agents": "hang"}'
	echo 'scheduler: {timeout: 1h}' >patient.yaml
	serve_start --scheduler determined --config patient.yaml
	until grep -qs /api/v1/agents "$DETERMINED/requests.jsonl"; do sleep 0.1; done
	serve_stop
}

@test "without a scheduler it serves the history, also during an ingest, and then the new history" {
	assert_fails 1 'no history' serve --store store
	{ echo "$SACCT_HEADER" && past_job 1 ann vision train 2; } >first.psv
	{ echo "$SACCT_HEADER" && past_job 2 bob vision train 3; } >second.psv
	muster ingest first.psv --store store
	serve_start --store store
	assert_error 503 'no scheduler' /api/v1/who
	assert_equal "$(get /api/v1/report/usage | jq '.tables.totals[0].gpu_hours')" 4
	# An ingest that waits for the rest of its input holds the store's lock, but no page.
	mkfifo slow.psv
	muster ingest - --store store <slow.psv 3>&- &
	exec {feed}>slow.psv
	cat second.psv >&"$feed"
	until [[ $(readlink /proc/$!/fd/*) == */store/lock* ]]; do kill -0 $! && sleep 0.1; done
	assert_equal "$(get /api/v1/report/usage?all | jq '.tables.totals[0].gpu_hours')" 4
	exec {feed}>&-
	wait $!
	assert_equal "$(get /api/v1/report/usage | jq '.tables.totals[0].gpu_hours')" 10
	assert_equal "$(get '/api/v1/search/N?format=csv' | tr -d '\r' | sort | xargs -d '\n')" \
		'account,vision, job,1,"train, ann, COMPLETED" job,2,"train, bob, COMPLETED" kind,name,detail user,ann,'
	serve_stop

	assert_fails 1 absent.psv serve --db absent.psv
	serve_start --db second.psv
	assert_equal "$(get /api/v1/report/usage | jq -c '[.tables.usage[] | .user, .gpu_hours]')" '["bob",6]'
}

@test "a list of more jobs than the server holds is refused, unless it has a limit" {
	{ echo 'JobID|User|Start|Elapsed' && seq -f '%.0f|ann|2025-01-01T00:00:00|01:00:00' 200001; } | muster ingest - --store store
	configure_roles
	serve_start --store store
	assert_error 400 'more than 200,000 jobs' '/api/v1/jobs?all'
	assert_equal "$(get '/api/v1/jobs?all&limit=2' | jq -c '[.tables.jobs[].id]')" '["200001","200000"]'
}

# endless_rule QUERY_LIMIT: a site's rule that never ends. Each open database has a folder in spill/.
endless_rule() {
	mkdir -p spill
	cat >slow.yaml <<-YAML
		serve: {query_limit: $1}
		engine: {threads: 1, temporary_dir: spill}
		waste:
		  rules:
		    endless:
		      sql: SELECT id, user FROM runs WHERE gpus < (SELECT max(hash(range)) FROM range(1000000000000000))
	YAML
}

@test "a query is given up at the time limit" {
	endless_rule 1
	serve_start --demo --config slow.yaml
	assert_error 504 'more than 1 s' '/api/v1/waste?rule=endless'
}

@test "neither an endless query nor a silent client holds up the others, or the end" {
	endless_rule 1h
	serve_start --demo --config slow.yaml
	exec {silent}<>"/dev/tcp/127.0.0.1/${URL##*:}"
	printf 'GET /api/v1/who HTTP/1.1\r\nHo' >&"$silent"
	get '/api/v1/waste?rule=endless' >endless.json 2>&1 3>&- &
	until [[ $(ls spill) || -s endless.json ]]; do sleep 0.05; done
	assert_equal "$(status_of get /api/v1/who)" 200
	assert_equal "$(status_of get /api/v1/report/usage)" 200
	assert_equal "$(<endless.json)" ''
	serve_stop
	assert_equal "$(ls spill)" ''
}

@test "it takes the next free port, and says what is wrong with an address" {
	local taken
	muster serve --demo >first.out 2>&1 3>&- &
	SERVER=$!
	until grep -q 'ssh -N' first.out; do kill -0 "$SERVER" && sleep 0.05; done
	taken=$(grep -oP '127.0.0.1:\K\d+(?=/)' first.out)
	run timeout --preserve-status 600 bash -c 'muster serve --demo >second.out & until grep -q "ssh -N" second.out; do sleep 0.05; done; kill $!; wait $!'
	assert_equal "$status" 0
	(($(grep -oP '127.0.0.1:\K\d+(?=/)' second.out) != taken && taken >= 8501))
	assert_fails 1 'Address already in use' serve --demo --listen "127.0.0.1:$taken"
	assert_fails 2 'HOST:PORT or unix:PATH' serve --demo --listen localhost:99999
	assert_fails 2 'plain path' serve --demo --base-path '/a?b'
	echo precious >not-a-socket
	assert_fails 1 not-a-socket serve --demo --listen unix:not-a-socket
	assert_equal "$(<not-a-socket)" precious
}
