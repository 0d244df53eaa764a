# shellcheck shell=bash disable=SC2154,SC2034
# A `muster serve` for one test, on a port of the system's choice. Load common.bash first.

PROXY_SECRET=known-only-to-the-proxy
HOSTILE_USER='<img/src=x/onerror=alert(1)>'
HOSTILE_NAME='</td><script>alert("2")</script>'

# serve_start OPTION...: sets URL (without a last slash), TOKEN and SERVER, its process id.
serve_start() {
	local line=''
	: >serve.out
	muster serve --listen 127.0.0.1:0 "$@" >serve.out 2>serve.err 3>&- &
	SERVER=$!
	until grep -q 'ssh -N' serve.out; do
		kill -0 "$SERVER" || fail "muster serve ended: $(<serve.err)" || return
		sleep 0.05
	done
	line=$(grep '^Dashboard:' serve.out)
	[[ $line =~ (http://[^#\ ]*)/(#token=(.*))? ]]
	URL=${BASH_REMATCH[1]} TOKEN=${MUSTER_TOKEN:-${BASH_REMATCH[3]}}
}

# Call from teardown(). Fails unless the server ends cleanly, which sanitizers have a say in.
serve_stop() {
	local server=${SERVER-}
	[[ $server ]] || return 0
	SERVER=''
	kill -TERM "$server"
	wait "$server" || fail "muster serve ended with status $?: $(<serve.err)"
}

# fetch PATH [CURL_OPTION...]: without any credential.
fetch() { curl --silent --show-error --globoff --path-as-is --noproxy '*' "${@:2}" "$URL$1"; }
# get PATH [CURL_OPTION...]: with the token.
get() { fetch "$@" -H "Authorization: Bearer $TOKEN"; }
# get_as USER PATH [CURL_OPTION...]: as the proxy would.
get_as() { fetch "${@:2}" -H "X-Forwarded-User: $1" -H "X-Muster-Proxy-Secret: $PROXY_SECRET"; }
# status_of fetch|get|get_as ARGUMENT...
status_of() { "$@" --output /dev/null --write-out '%{http_code}'; }

# await_snapshot [CURL_OPTION...]: on a busy machine the first reading outlasts a viewer's patience.
await_snapshot() {
	local deadline=$((SECONDS + 180))
	until [[ $(status_of get /api/v1/who "$@") == 200 ]]; do
		((SECONDS < deadline)) || fail "no snapshot: $(get /api/v1/who "$@")" || return
		sleep 0.2
	done
}

# configure_roles [MORE_OF_SERVE]: sam is staff, and pia leads the account vision. The time limits
# are those of a busy machine.
configure_roles() {
	(umask 077 && echo "$PROXY_SECRET" >secret)
	cat >roles.yaml <<-YAML
		staff: [sam]
		pis: {vision: [pia]}
		scheduler: {timeout: 10m}
		serve: {query_limit: 10m, proxy: {secret_file: secret}${1:+, $1}}
	YAML
	export MUSTER_CONFIG=$PWD/roles.yaml
}

# past_job ID USER ACCOUNT NAME GPUS: a row of sacct that ran for two hours, a day ago.
past_job() {
	local start=$((EPOCHSECONDS - 86400)) tres=cpu=4,mem=8G,node=1,gres/gpu=$5,gres/gpu:a100=$5
	echo "$1|$1|$2|$3|$4|gpu|COMPLETED|$((start - 600))|$start|$((start + 7200))|02:00:00|$tres|$tres"
}
SACCT_HEADER='JobID|JobIDRaw|User|Account|JobName|Partition|State|Submit|Start|End|Elapsed|AllocTRES|ReqTRES'

# Skips unless Chromium can be driven here. Under the sanitizers the API's tests cover the server.
need_browser() {
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "the browser adds nothing under the sanitizers"
	[[ $(command -v chromium) && -d $ROOT/tests/web/node_modules/playwright-core ]] ||
		skip_unless_ci "it needs chromium on PATH, and Playwright from 'make test'"
}
