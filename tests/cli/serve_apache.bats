#!/usr/bin/env bats
# The roles behind a real Apache, set up with examples/open-ondemand.conf. Only its kind of login differs.
# shellcheck disable=SC2154,SC2034
load ../support/common
load ../support/serve

setup() {
	isolate
	[[ -x /usr/sbin/apache2 ]] || skip_unless_ci "it needs Debian's apache2-bin"
	# Apache's workers are not root, and must reach the socket and the passwords.
	SITE=$(mktemp -d /tmp/muster-apache.XXXXXX)
	chmod 755 "$SITE"
}

teardown() {
	[[ ! ${APACHE-} ]] || { kill "$APACHE" && wait "$APACHE"; }
	serve_stop
	rm -rf "${SITE-}"
}

apache_start() {
	local port worker=$((EUID ? EUID : 65534))
	port=$("$MUSTER_PYTHON" -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
	for login in {sam,pia,ann}@example.edu sam@example.edu.example.org; do
		echo "$login:$(openssl passwd -apr1 word)"
	done >"$SITE/passwords"
	{
		for module in mpm_event auth_basic authn_core authn_file authz_core authz_user headers proxy proxy_http; do
			echo "LoadModule ${module}_module /usr/lib/apache2/modules/mod_$module.so"
		done
		printf '%s\n' "Listen 127.0.0.1:$port" 'ServerName localhost' "User #$worker" "Group #$worker" "PidFile $SITE/pid" "ErrorLog $SITE/log"
		sed "s|AuthType openid-connect|AuthType Basic\nAuthName site\nAuthUserFile $SITE/passwords|; s|/run/muster|$SITE|" \
			"$ROOT/examples/open-ondemand.conf"
	} >"$SITE/apache.conf"
	chmod a+r "$SITE/passwords"
	echo "{staff: [sam], pis: {vision: [pia]}, serve: {query_limit: 10m, proxy: {user: $worker}}}" >site.yaml
	serve_start --store store --config site.yaml --listen "unix:$SITE/http.sock" --base-path /muster
	setsid /usr/sbin/apache2 -d "$SITE" -f "$SITE/apache.conf" -DFOREGROUND 3>&- &
	APACHE=$!
	URL=http://127.0.0.1:$port/muster
	until fetch / --output /dev/null 2>/dev/null; do
		kill -0 "$APACHE" || fail "Apache ended: $(<"$SITE/log")" || return
		sleep 0.1
	done
}

@test "a login with the site's domain is its user, in their role, and nobody can claim another" {
	{ echo "$SACCT_HEADER" && past_job 1 ann vision a 1 && past_job 2 bob vision b 2 && past_job 3 cat nlp c 4; } >jobs.psv
	muster ingest jobs.psv --store store
	apache_start
	seen() { fetch /api/v1/report/usage --fail --user "$1:word" "${@:2}" | jq -r '[.tables.usage[].user] | sort | join(" ")'; }
	assert_equal "$(seen sam@example.edu)" 'ann bob cat'
	assert_equal "$(seen pia@example.edu)" 'ann bob'
	assert_equal "$(seen ann@example.edu)" ann
	assert_equal "$(seen ann@example.edu -H 'X-Forwarded-User: sam')" ann
	assert_equal "$(fetch /api/v1/session --user sam@example.edu.example.org:word | jq -r .role)" user
	assert_equal "$(status_of fetch /api/v1/session -H 'X-Forwarded-User: sam')" 401
	assert_has "$(fetch /gpu --user ann@example.edu:word)" '<title>muster</title>'
}
