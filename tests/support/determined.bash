# shellcheck shell=bash disable=SC2154
# A stand-in for Determined's master: see determined_master.py. Load common.bash first.

DETERMINED_TOKEN=v2.public.EXAMPLE-NOT-A-REAL-TOKEN

# determined_start [--tls PEM] [ROUTES.py...]: call from setup_file(), or in a test. Sets
# DETERMINED to the server's folder, and DET_MASTER.
determined_start() {
	local scheme=http deadline=$((SECONDS + 60))
	[[ ${1-} != --tls ]] || scheme=https
	DETERMINED=$(mktemp -d "$BATS_FILE_TMPDIR/determined.XXXXXX")
	"$MUSTER_PYTHON" -B "$ROOT/tests/support/determined_master.py" "$DETERMINED" "$@" >"$DETERMINED/log" 2>&1 3>&- &
	echo $! >"$DETERMINED/pid"
	until [[ -e $DETERMINED/port ]]; do
		((SECONDS < deadline)) || fail "the stand-in master did not start" "$(<"$DETERMINED/log")" || return
		sleep 0.05
	done
	DET_MASTER=$scheme://127.0.0.1:$(<"$DETERMINED/port")
	export DETERMINED DET_MASTER no_proxy=127.0.0.1
}

# Call from teardown_file(). Stops every server that the file started.
determined_stop() {
	local pid
	for pid in "$BATS_FILE_TMPDIR"/determined.*/pid; do
		[[ ! -e $pid ]] || kill "$(<"$pid")"
	done
}

# determined_login [TOKEN]: call after isolate. Stores a token as `det user login` does, and clears
# the faults, own answers and request log of earlier tests.
determined_login() {
	unset DET_USER DET_PASS DET_USER_TOKEN DET_MASTER_CERT_FILE DET_MASTER_CERT_NAME DET_DEBUG_CONFIG_PATH
	rm -f "$DETERMINED"/*.json "$DETERMINED"/{requests.jsonl,served}
	mkdir -p "$HOME/.config/determined"
	printf '{"version": 2, "masters": {"%s": {"active_user": "otter", "tokens": {"otter": "%s"}}}}\n' \
		"$DET_MASTER" "${1-$DETERMINED_TOKEN}" >"$HOME/.config/determined/auth.json"
}

# determined_faults JSON
determined_faults() { echo "$1" >"$DETERMINED/faults.json"; }
