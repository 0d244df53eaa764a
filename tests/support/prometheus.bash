# shellcheck shell=bash disable=SC2154
# A real Prometheus on loopback, which holds the series of prometheus_series.py. Load common.bash first.

PROMETHEUS=$BATS_FILE_TMPDIR/prometheus
PROMETHEUS_NOW=1773144000 # Tuesday 10 March 2026, at noon in UTC

# prometheus_start NAME [OPTION...]: its address is then in $PROMETHEUS/NAME/url. The login is
# staff with the password "open sesame".
prometheus_start() {
	local folder=$PROMETHEUS/$1 deadline=$((SECONDS + 120)) port
	mkdir -p "$folder"
	"$MUSTER_PYTHON" "$ROOT/tests/support/prometheus_series.py" "$PROMETHEUS_NOW" >"$folder/series"
	promtool tsdb create-blocks-from openmetrics --quiet "$folder/series" "$folder/data"
	echo "global: {query_log_file: $folder/queries}" >"$folder/config.yaml"
	# shellcheck disable=SC2016
	echo 'basic_auth_users: {staff: $2b$04$NCuA9Uk13WhaXNNlwJq8uew4rJ.Gv1ut1vpuH9/GXPWghYpQTnytW}' >"$folder/web.yaml"
	port=$("$MUSTER_PYTHON" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
	prometheus --config.file="$folder/config.yaml" --web.config.file="$folder/web.yaml" \
		--storage.tsdb.path="$folder/data" --storage.tsdb.retention.time=100y \
		--web.listen-address="127.0.0.1:$port" "${@:2}" >"$folder/log" 2>&1 3>&- &
	echo $! >"$folder/pid"
	echo "http://127.0.0.1:$port" >"$folder/url"
	until grep -q 'ready to receive' "$folder/log"; do
		kill -0 "$(<"$folder/pid")" && ((SECONDS < deadline)) || fail "Prometheus did not start: $(<"$folder/log")" || return
		sleep 0.1
	done
}

# Call from teardown_file().
prometheus_stop_all() {
	local pid
	for pid in "$PROMETHEUS"/*/pid; do
		[[ ! -e $pid ]] || kill -KILL "$(<"$pid")"
	done
}
