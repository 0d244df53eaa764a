#!/usr/bin/env bats
# The manual is true: its examples run, and its links and keys exist.
# shellcheck disable=SC2154
load ../support/common

setup() { isolate; }

# Indented lines that start with "muster", less a trailing comment.
examples() {
	sed -nE 's/^    (muster .*)$/\1/p' "$ROOT/README.md" "$ROOT"/docs/*.md | sed -E 's/ {2,}#.*//' | sort -u
}

@test "the examples with --demo run" {
	[[ ! ${MUSTER_SANITIZE-} ]] || skip "they have run on the plain build"
	# The dashboard and the full-screen view do not end by themselves, and have tests of their own.
	mapfile -t lines < <(examples | grep -e --demo | grep -vE '^muster (serve|top)')
	((${#lines[@]} > 20))
	for line in "${lines[@]}"; do
		bash -o pipefail -c "$line" </dev/null >log 2>&1 || fail "$line" "$(<log)"
	done
}

@test "every other example has only options that exist" {
	# muster reads its options first and its configuration next, so nothing runs.
	export MUSTER_CONFIG=$PWD/absent.yaml
	mapfile -t lines < <(examples | grep -vE -e '--config|--help|\\$|[|<>;&`]|\$\(')
	((${#lines[@]} > 20))
	for line in "${lines[@]}"; do
		run bash -fc "$line"
		[[ $status == 0 || $output == *absent.yaml* ]] || fail "$line" "$output"
	done
}

@test "every link leads to a file" {
	for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
		while read -r link; do
			[[ -e ${page%/*}/$link ]] || fail "$page links to $link"
		done < <(grep -oE '\]\([^)#]+' "$page" | cut -c3- | grep -v ://)
	done
}

@test "the example configuration is valid" {
	assert_equal "$(query '.tables.usage[0].cost > 0' report usage --demo --config "$ROOT/examples/config.yaml")" true
	muster waste --list-rules --config "$ROOT/examples/config.yaml"
}
