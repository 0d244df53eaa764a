# shellcheck shell=bash disable=SC2154
# Drives a full-screen program through a tmux server of the test's own. Load common.bash first.

screen_tmux() { tmux -u -f /dev/null -S "$SCREEN_SOCKET" "$@"; }

# screen_start COLUMNS LINES COMMAND...: after it, the screen shows "left with STATUS" and whether
# the terminal's modes are as before. The command's process id is in the file $SCREEN_PID.
screen_start() {
	SCREEN_FOLDER=$(mktemp -d /tmp/muster-screen.XXXXXX)
	SCREEN_SOCKET=$SCREEN_FOLDER/socket SCREEN_PID=$SCREEN_FOLDER/pid
	cat >"$SCREEN_FOLDER/session" <<-SCRIPT
		trap : INT
		before=\$(stty -g)
		(echo \$BASHPID >"$SCREEN_PID" && exec "\$@")
		status=\$?
		[[ \$(stty -g) == "\$before" ]] && modes=restored || modes=changed
		echo "left with \$status, modes \$modes"
		exec sleep 600
	SCRIPT
	screen_tmux new-session -d -x "$1" -y "$2" bash "$SCREEN_FOLDER/session" "${@:3}" 3>&-
}

# Call from teardown().
screen_stop() {
	[[ ${SCREEN_FOLDER-} ]] || return 0
	screen_tmux kill-server || true
	rm -rf "$SCREEN_FOLDER"
	SCREEN_FOLDER=
}

screen_text() { screen_tmux capture-pane -p; }
press() { screen_tmux send-keys "$@"; }

# screen_shows REGEX: waits until some line matches.
screen_shows() {
	local deadline=$((SECONDS + 90))
	until screen_text | grep -E -- "$1" >/dev/null; do
		((SECONDS < deadline)) || fail "the screen never showed: $1" "$(screen_text)" || return
		sleep 0.1
	done
}
