# shellcheck shell=bash disable=SC2154,SC2034
# What every bats file loads: `muster` on PATH, a home of its own, and assertions.
bats_require_minimum_version 1.5.0

ROOT=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)
MUSTER_BUILD=${MUSTER_BUILD:-$ROOT/build}
FIXTURES=$ROOT/tests/fixtures
# Real files from other people's clusters, which are not part of the project.
PUBLIC_SAMPLES=${MUSTER_PUBLIC_SAMPLES:-$ROOT/../shared/samples/public}
# shellcheck source-path=SCRIPTDIR source=../../scripts/environment.sh
. "$ROOT/scripts/environment.sh"

# Call from setup(). Works in an empty folder; programs put into $STAND_INS come first on PATH.
isolate() {
	unset MUSTER_STORE MUSTER_NOW XDG_DATA_HOME XDG_CONFIG_HOME XDG_STATE_HOME COLUMNS LINES NO_COLOR
	STAND_INS=$BATS_TEST_TMPDIR/bin
	export HOME=$BATS_TEST_TMPDIR/home TZ=UTC MUSTER_CONFIG=/dev/null
	export XDG_CACHE_HOME=$MUSTER_BUILD/test-cache PATH=$STAND_INS:$MUSTER_BUILD:$PATH
	mkdir -p "$HOME" "$STAND_INS" "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

# They are no part of the project, so this is the one thing that CI may lack.
need_public_samples() {
	[[ -d $PUBLIC_SAMPLES ]] || skip "the public samples are not at $PUBLIC_SAMPLES"
}

# Skips a test that cannot run here, but never in CI.
skip_unless_ci() {
	[[ ! ${CI-} ]] || fail "in CI, this must not be skipped: $1"
	skip "$1"
}

# stand_in NAME: makes a bash program of standard input.
stand_in() {
	{ echo '#!/usr/bin/env bash' && cat; } >"$STAND_INS/$1"
	chmod +x "$STAND_INS/$1"
}

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# The output of a command that failed proves no absence. In `assert_lacks "$(command)" ...` that
# command's status is still $? when the function begins.

# assert_equal ACTUAL EXPECTED
assert_equal() {
	local given_status=$?
	[[ $1 == "$2" ]] || fail "expected: $2" "  actual: $1" || return
	[[ $1 ]] || ((given_status == 0)) || fail "the command gave nothing, but failed with status $given_status"
}
# assert_has TEXT PART, and its opposite
assert_has() { [[ $1 == *"$2"* ]] || fail "expected to find: $2" "in: $1"; }
assert_lacks() {
	local given_status=$?
	((given_status == 0)) || fail "the command failed with status $given_status, and gave: $1" || return
	[[ $1 != *"$2"* ]] || fail "did not expect: $2" "in: $1"
}

# assert_near ACTUAL EXPECTED [TOLERANCE]
assert_near() {
	jq -en "(($1) - ($2) | fabs) <= ${3:-0.0001}" >/dev/null || fail "expected about $2, not $1"
}

# query JQ_FILTER ARGUMENT...: runs muster with --json, and filters the answer onto one line.
query() {
	local answer
	answer=$(muster "${@:2}" --json) || return
	jq -cr "$1" <<<"$answer"
}

# assert_fails STATUS PART ARGUMENT...: muster exits so, with no output and one line that has PART.
assert_fails() {
	run --separate-stderr muster "${@:3}"
	assert_has "$stderr" "$2"
	assert_equal "$status:${#stderr_lines[@]}:$output" "$1:1:"
}
