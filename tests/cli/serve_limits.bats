#!/usr/bin/env bats
# Neither slow clients nor a hanging program take the server down.
load ../support/common
load ../support/serve

setup() {
	isolate
	muster ingest "$FIXTURES/history/sacct.psv" >/dev/null
}

teardown() { serve_stop; }

@test "clients that never finish their headers make room for others, and are hung up on" {
	echo 'serve: {connections: 20}' >config.yaml
	serve_start --config config.yaml
	python3 - "${URL##*:}" <<-'PYTHON'
		import http.client, select, socket, sys, time
		address = ("127.0.0.1", int(sys.argv[1]))
		slow = [socket.create_connection(address) for _ in range(40)]
		slow[-1].sendall(b"GET /healthz HTTP/1.1\r\nX-Slow: ")
		honest = http.client.HTTPConnection(*address, timeout=120)
		honest.request("GET", "/healthz")
		assert honest.getresponse().status == 200
		deadline = time.monotonic() + 120
		while not select.select([slow[-1]], [], [], 1)[0]:
		    assert time.monotonic() < deadline, "a byte a second keeps the connection"
		    slow[-1].sendall(b"x")
	PYTHON
}

hanging_eacct() {
	stand_in eacct <<<'echo $$ >>callers; exec sleep 600'
	echo "serve: {queries: 1, query_limit: $1}" >config.yaml
	serve_start --config config.yaml
}

@test "a hanging eacct holds no query's place" {
	hanging_eacct 1h
	get '/api/v1/plot?jobid=1' >first.json 2>&1 3>&- &
	until [[ -s callers || -s first.json ]]; do sleep 0.05; done
	get '/api/v1/plot?jobid=2' >second.json 2>&1 3>&- &
	assert_equal "$(status_of get '/api/v1/report/usage?all' --max-time 120)" 200
	assert_equal "$(<first.json)" ''
}

@test "and does not outlast the query's limit" {
	hanging_eacct 2
	assert_equal "$(status_of get '/api/v1/plot?jobid=1' --max-time 120)" 504
	touch callers
	while read -r caller; do [[ ! -e /proc/$caller ]]; done <callers
}
