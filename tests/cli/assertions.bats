#!/usr/bin/env bats
# The tests' own assertions.
load ../support/common

@test "a command that failed proves no absence" {
	lacks_after() { assert_lacks "$("$1")" secret; }
	is_empty_after() { assert_equal "$("$1")" ''; }
	run -0 lacks_after true
	run -1 lacks_after false
	run -0 is_empty_after true
	run -1 is_empty_after false
}

@test "in CI a test skips only as a repeat on another build or release, or without the public samples" {
	run grep -rnE '(^|[^_[:alpha:]])skip ["'"'"']' "$ROOT/tests" --include='*.bats' --include='*.bash'
	assert_has "$output" MUSTER_SANITIZE
	assert_equal "$(grep -cvE 'MUSTER_SANITIZE|TESTBED_RELEASE|PUBLIC_SAMPLES|common.bash' <<<"$output")" 0
}
