#!/usr/bin/env bats
# shellcheck disable=SC2154
# The live views on a stand-in for Determined. The right answers are in fixtures/determined.
load ../support/common
load ../support/determined

setup_file() { determined_start; }
teardown_file() { determined_stop; }
setup() {
	isolate
	determined_login
}

HOLDERS='.tables.holders[] | [.user, .gpus, .gpus_pending, .cpu_slots, .running, .pending] | @tsv'
totals() { sed '1d; /^all/d' "$FIXTURES/determined/totals.tsv" | cut -f 1-6 | sort; }
calls() { jq -r "$1" "$DETERMINED/requests.jsonl"; }

@test "who gives totals.tsv, over every pool and page" {
	determined_faults '{"page_size": 3}'
	assert_equal "$(query "$HOLDERS" who | sort)" "$(totals)"
	assert_equal "$(calls 'select(.query.resourcePool == "gpu") | .query.offset' | xargs)" '0 3 6'
}

@test "each task has its kind, its slots and its nodes" {
	answer=$(muster who --json)
	assert_equal "$(jq -c '[.tables.jobs[].kind] | unique' <<<"$answer")" '["command","experiment","notebook","shell","tensorboard"]'
	assert_equal "$(jq -c '.tables.jobs[] | select(.id == "41") | [.gpus, .gpus_awaited, .gpu_type, .state, .cpus]' <<<"$answer")" '[6,4,"NVIDIA A100-SXM4-80GB","RUNNING",null]'
	assert_equal "$(jq -c '.tables.jobs[] | select(.kind == "tensorboard") | [.gpus, .state, .node_list]' <<<"$answer")" '[0,"RUNNING","cpu-1"]'
	assert_equal "$(jq -c '.tables.totals[0] | [.gpus, .gpus_held, .gpus_usable, .gpus_unavailable]' <<<"$answer")" '[20,15,1,4]'
	assert_has "$(COLUMNS=80 muster jobs)" tensorboard
}

@test "obfuscated agents count the same, and a pool of no stated type is told by its agents" {
	cp "$FIXTURES/determined/agents-obfuscated.json" "$DETERMINED/agents.json"
	jq '.resourcePools[].slotType = "TYPE_UNSPECIFIED"' "$FIXTURES/determined/resource-pools.json" >"$DETERMINED/resource-pools.json"
	assert_equal "$(query "$HOLDERS" who | sort)" "$(totals)"
	assert_equal "$(query '.tables.totals[0].gpus_held' nodes)" 15
}

@test "a queue that shrinks between pages is read again, so that no job slips through" {
	determined_faults '{"page_size": 5, "shrink": 1}'
	assert_equal "$(query '[.tables.jobs[] | select(.partition == "gpu")] | [length, any(.name == "big run")]' jobs)" '[7,true]'
	determined_login
	determined_faults '{"page_size": 5, "shrink": 4}'
	assert_equal "$(query '[.tables.jobs[] | select(.partition == "gpu")] | length' jobs)" 4
}

@test "an old master's list lacks hidden jobs, and a note says what they hold" {
	determined_faults '{"/api/v1/job-queues-v2": 501}'
	assert_has "$(query .notes who)" 'they hold 2 slots in pool gpu'
}

@test "without the agents and the tasks, the slots are still right" {
	determined_faults '{"/api/v1/agents": 403, "/api/v1/tasks": 500}'
	assert_equal "$(query "$HOLDERS" who | sort)" "$(totals)"
	assert_fails 1 'HTTP 403 for /api/v1/agents' nodes
}

@test "an error, a cut-off answer, a web page and silence each give one line" {
	for case in '500|HTTP 500' '"cut"|was cut off' '"garbage"|not JSON' '302|a redirect'; do
		determined_faults "{\"/api/v1/job-queues-v2\": ${case%|*}}"
		assert_fails 1 "${case#*|}" who
	done
	determined_faults '{"/api/v1/resource-pools": "hang"}'
	echo 'scheduler: {timeout: 1}' >config.yaml
	assert_fails 1 'did not answer within 1 s' who --config config.yaml
}

@test "an expired token says how to log in, and the variables stand in for it" {
	determined_login v2.public.EXPIRED
	assert_fails 1 "run 'det -m $DET_MASTER user login'" who
	assert_lacks "$stderr" EXPIRED
	assert_equal "$(DET_USER=otter DET_USER_TOKEN=$DETERMINED_TOKEN query '.tables.jobs | length' jobs)" 11
	DET_USER=otter DET_PASS=Example-pass1 muster capture saved
	run -1 grep -rE 'Example-pass1|v2.public' saved
	DET_USER=otter DET_PASS=wrong assert_fails 1 'DET_USER and DET_PASS were refused' who
}

@test "no address is guessed, and a token goes only to the master that it is for" {
	master=$DET_MASTER
	unset DET_MASTER
	assert_fails 1 'set DET_MASTER or give --master' who --scheduler determined
	[[ ! -e $DETERMINED/requests.jsonl ]]
	assert_fails 1 'you are not logged in' who --master "$master/other"
	assert_equal "$(calls .authorization | sort -u)" null
	assert_equal "$(query '.tables.jobs | length' jobs --master "${master#http://}/")" 11
}

@test "a token that the server repeats reaches neither the output nor a capture" {
	determined_faults '{"/api/v1/resource-pools": "echo"}'
	run -1 muster capture saved
	assert_has "$output" 'cannot forward Bearer ***'
	run -1 grep -r "$DETERMINED_TOKEN" saved
}

@test "--me is the user at Determined, in a capture too" {
	determined_faults '{"page_size": 5}'
	muster capture plain
	muster capture shared --anonymize
	assert_equal "$(query '[.tables.holders[] | [.user, .gpus]]' who --me)" '[["otter",6]]'
	unset DET_MASTER
	assert_equal "$(query "$HOLDERS" who --from plain | sort)" "$(totals)"
	assert_equal "$(query "$HOLDERS" who --from shared | cut -f 2- | sort)" "$(totals | cut -f 2- | sort)"
	assert_equal "$(query '[.tables.holders[] | [.user, .gpus]]' who --me --from shared)" '[["user1",6]]'
	run -1 grep -rE 'otter|heron|lynx|marten|resnet|finch|example|192\.0\.2|127\.0\.0\.1' shared
}

@test "TLS is verified, with a warning when that is turned off" {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=det.test \
		-addext subjectAltName=DNS:det.test -keyout key.pem -out cert.pem 2>/dev/null
	cat key.pem cert.pem >server.pem
	determined_start --tls "$PWD/server.pem"
	determined_login
	export no_proxy=127.0.0.1,det.test
	assert_fails 1 'set DET_MASTER_CERT_FILE' who
	DET_MASTER_CERT_FILE=cert.pem assert_fails 1 'certificate' who
	[[ ! -e $DETERMINED/requests.jsonl ]]
	assert_has "$(DET_MASTER_CERT_FILE=NoVerify query .notes who)" 'is not verified'
	export DET_MASTER_CERT_NAME=det.test
	assert_lacks "$(DET_MASTER_CERT_FILE=cert.pem query .notes who)" 'is not verified'
	jq -n --rawfile pem cert.pem '{(env.DET_MASTER): $pem}' >"$HOME/.config/determined/certs.json"
	assert_equal "$(query '.tables.jobs | length' jobs)" 11
}
