#!/usr/bin/env bats
# Who gets in, and what each role must not see.
# shellcheck disable=SC2154
load ../support/common
load ../support/serve

setup() { isolate; }
teardown() { serve_stop; }

# users_seen_by VIEWER PATH
users_seen_by() { get_as "$1" "$2" | jq -r '[.tables[][].user // empty] | unique | join(" ")'; }

@test "everything with data needs the token, and only as a bearer" {
	serve_start --demo
	[[ $TOKEN =~ ^[0-9a-f]{48}$ ]]
	assert_equal "$(fetch /healthz)" ok
	for path in /api/v1/who /api/v1/session /api/v1/openapi.json /metrics '/api/v1/who?format=csv' "/api/v1/who?token=$TOKEN"; do
		assert_equal "$(status_of fetch "$path")" 401
	done
	for header in "Cookie: token=$TOKEN" "Authorization: Bearer ${TOKEN%?}" "Authorization: Bearer $TOKEN$TOKEN" \
		'Authorization: Bearer' "Authorization: Basic $TOKEN" 'X-Forwarded-User: root'; do
		assert_equal "$(status_of fetch /api/v1/who -H "$header")" 401
	done
	assert_equal "$(status_of get_as root /api/v1/who)" 401

	for path in / /api/v1/who /static/main.js /absent; do
		run get "$path" --head
		assert_has "$output" "Content-Security-Policy: default-src 'none'; script-src 'self';"
		assert_lacks "$output" unsafe
		assert_lacks "${output,,}" set-cookie
		assert_equal "$(status_of get "$path" -H 'Host: elsewhere.invalid')" 403
	done
	assert_equal "$(status_of get /api/v1/who -H 'Host: localhost:9999')" 200
	assert_equal "$(status_of get /api/v1/who -H 'Host: localhost.elsewhere.invalid')" 403
}

@test "a proxy is believed only with its secret, and under its base path" {
	configure_roles 'hosts: [portal.invalid]'
	export MUSTER_TOKEN=chosen-by-the-site
	serve_start --demo --base-path /node/muster/
	assert_lacks "$(cat serve.out serve.err)" "$MUSTER_TOKEN"
	assert_equal "$(get /api/v1/session | jq -r .role)" staff
	assert_equal "$(get_as pia /api/v1/session -H 'Host: portal.invalid' | jq -c '[.user, .role, .accounts]')" '["pia","pi",["vision"]]'
	assert_equal "$(status_of fetch /api/v1/who -H 'X-Forwarded-User: sam')" 401
	assert_equal "$(status_of fetch /api/v1/who -H 'X-Forwarded-User: sam' -H "X-Muster-Proxy-Secret: ${PROXY_SECRET}x")" 401
	assert_equal "$(status_of get_as ann /api/v1/who -H 'X-Forwarded-User: sam')" 401
	assert_equal "$(status_of get_as 'sam, ann' /api/v1/who)" 401
	assert_equal "$(fetch '' --write-out '%{redirect_url}')" "$URL/"
	assert_equal "$(URL=${URL%/node/muster} status_of get /api/v1/who)" 404

	chmod o+r secret
	assert_fails 1 'other users can open' serve --demo
}

@test "on a Unix socket a proxy is known by its user id" {
	echo "{staff: [sam], serve: {proxy: {user: $EUID}}}" >ours.yaml
	echo "{staff: [sam], serve: {proxy: {user: $((EUID + 1))}}}" >theirs.yaml
	serve_start --demo --config ours.yaml --listen unix:http.sock
	assert_equal "$(fetch /api/v1/session --unix-socket http.sock -H 'X-Forwarded-User: ann' | jq -c '[.user, .role]')" '["ann","user"]'
	kill -KILL "$SERVER" && ! wait "$SERVER"
	serve_start --demo --config theirs.yaml --listen unix:http.sock
	assert_equal "$(status_of fetch /api/v1/session --unix-socket http.sock -H 'X-Forwarded-User: sam')" 401
	serve_stop
	[[ ! -e http.sock ]]
	serve_start --demo --config ours.yaml
	assert_equal "$(status_of fetch /api/v1/session -H 'X-Forwarded-User: sam')" 401
}

@test "no view at all shows a user or a PI the history of others" {
	configure_roles
	{
		echo "$SACCT_HEADER"
		past_job 1 ann vision mine 1
		past_job 2 secret_mate vision secret_mates_job 2
		past_job 3 secret_stranger secret_nlp secret_strangers_job 4
	} >jobs.psv
	muster ingest jobs.psv --store store
	serve_start --store store
	for view in $(get /api/v1/openapi.json | jq -r '.paths | keys[] | select(contains("{") | not)') \
		'/jobs?all' '/job/2' '/job/3' '/report/pi?account=vision' '/report/pi?account=secretnlp' \
		"/who?at=$((EPOCHSECONDS - 86000))" '/search/job' '/report/usage?format=csv' '/report/usage?format=html'; do
		get_as ann "/api/v1$view" >>ann.txt
		get_as pia "/api/v1$view" >>pia.txt
	done
	assert_lacks "$(cat ann.txt pia.txt)" '"status": 500'
	assert_equal "$(grep -oE 'secret_\w+|\bann\b' ann.txt | sort -u | xargs)" ann
	assert_equal "$(grep -oE 'secret_\w+' pia.txt | sort -u | xargs)" 'secret_mate secret_mates_job'
	# Staff ask first, so a cache that forgot the viewer would show.
	for viewer in sam=14 pia=6 ann=2 nobody=0; do
		assert_equal "$(get_as "${viewer%=*}" /api/v1/report/usage?all | jq '.tables.totals[0].gpu_hours // 0')" "${viewer#*=}"
	done
	assert_equal "$(users_seen_by ann '/api/v1/report/usage?user=secret_mate')" ''
}

@test "reservations, nodes and partitions that the scheduler keeps private are so here too" {
	configure_roles
	muster capture saved --demo
	sed -i 's/^PrivateData .*/PrivateData = jobs,reservations/' saved/config.out
	serve_start --from saved
	await_snapshot
	# The reservation is for the account teaching, which ermine is in.
	for view in who nodes status; do
		assert_has "$(get_as ermine /api/v1/$view)" workshop
		assert_lacks "$(get_as heron /api/v1/$view --fail)" workshop
	done
	usable() { get_as "$1" /api/v1/who | jq '.tables.totals[0].gpus_usable'; }
	assert_equal "$(usable heron)" "$(usable sam)"
	assert_has "$(get_as heron '/api/v1/why?gpus=4&gpu-type=a100')" 'At least '
	serve_stop

	sees_partitions() { get_as "$1" /api/v1/status --fail | jq '.tables.partitions | length > 0'; }
	for hidden in nodes partitions; do
		sed -i "s/^PrivateData .*/PrivateData = $hidden/" saved/config.out
		serve_start --from saved
		await_snapshot
		assert_equal "$(status_of get_as heron /api/v1/nodes)" 403
		for path in /api/v1/{who,status}; do
			assert_has "$(get_as sam "$path")" 'ECC errors'
			assert_lacks "$(get_as heron "$path" --fail)" 'ECC errors'
		done
		assert_equal "$(status_of get_as heron /metrics) $(status_of get_as heron /api/v1/why)" '200 200'
		[[ $hidden == nodes ]] || assert_equal "$(sees_partitions sam) $(sees_partitions heron)" 'true false'
		serve_stop
	done
}

@test "neither a reader's notes nor a failure quotes the rows of others" {
	configure_roles
	echo 'waste: {rules: {broken: {sql: "SELECT id, user FROM runs WHERE user <> '"'ann'"' AND name::INTEGER > 0"}}}' >>roles.yaml
	{
		echo "$SACCT_HEADER"
		past_job 1 ann vision mine 1
		past_job 2 bob nlp secret_name 2
		past_job 3 bob nlp other 2 | sed 's/02:00:00/secret_time/'
	} >jobs.psv
	serve_start --db jobs.psv
	assert_has "$(get_as sam /api/v1/report/usage)" secret_time
	assert_has "$(get_as sam '/api/v1/waste?rule=broken')" secret_name
	assert_lacks "$(get_as ann /api/v1/report/usage --fail)" secret_
	assert_equal "$(status_of get_as ann '/api/v1/waste?rule=broken')" 500
	assert_lacks "$(get_as ann '/api/v1/waste?rule=broken')" secret_
}

@test "findings, mails and profiles are for their owner, the owner's PI and staff; live views are for all" {
	configure_roles
	serve_start --demo
	# lynx is in vision, and crane in robotics.
	for view in waste outreach/preview; do
		view="/api/v1/$view?rule=low-gpu-memory&user=lynx,crane"
		assert_equal "$(users_seen_by sam "$view")" 'crane lynx'
		assert_equal "$(users_seen_by pia "$view")" lynx
		assert_equal "$(users_seen_by crane "$view")" crane
	done
	assert_equal "$(status_of get_as sam '/api/v1/plot?jobid=900001')" 200
	assert_equal "$(status_of get_as heron '/api/v1/plot?jobid=900001')" 200
	assert_equal "$(status_of get_as nobody '/api/v1/plot?jobid=900001')" 404
	assert_has "$(get_as sam /api/v1/plot)" 90000
	assert_has "$(get_as nobody /api/v1/plot)" '{'
	assert_lacks "$(get_as nobody /api/v1/plot)" 90000
	assert_equal "$(users_seen_by nobody /api/v1/who)" "$(users_seen_by sam /api/v1/who)"
	measured() { get_as "$1" /api/v1/jobs | jq 'any(.tables.jobs[]; .gpu_now_pct != null)'; }
	assert_equal "$(measured sam) $(measured nobody)" 'true false'
	assert_equal "$(users_seen_by otter '/api/v1/jobs?me')" otter
}
