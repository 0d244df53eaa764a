#!/usr/bin/env bats
# What the last release showed still exists, and what it stored opens whole.
# shellcheck disable=SC2154
load ../support/common
load ../support/serve

RELEASE=$FIXTURES/released/8454e90

setup() { isolate; }
teardown() { serve_stop; }

# assert_keeps OLD NEW: files of JSON lines. Each old row is there with all its values; new columns may join them.
assert_keeps() {
	local differences
	[[ -s $1 ]]
	differences=$(jq -cn --slurpfile old "$1" --slurpfile new "$2" '
		def within($old): if ($old | type) == "object" and type == "object" then . as $new | $old | with_entries(.key as $key | .value as $value | .value = ($new[$key] | within($value)))
			elif ($old | type) == "array" and type == "array" then [to_entries[] | .key as $at | .value | within($old[$at])] else . end;
		range([$old, $new | length] | max) as $row | select(($new[$row] | within($old[$row])) != $old[$row]) | [$old[$row], $new[$row]]')
	assert_equal "$differences" ''
}

@test "its commands, options, tables, columns, routes and configuration keys exist" {
	serve_start --demo
	get /api/v1/openapi.json >openapi.json
	"$MUSTER_PYTHON" "$ROOT/tests/support/interface.py" openapi.json >interface.txt
	missing=$(LC_ALL=C comm -23 "$RELEASE/interface.txt" interface.txt)
	assert_equal "$missing" ''
}

@test "its dashboard's pages and its other routes answer" {
	serve_start --demo
	await_snapshot
	for path in / /status /gpu /cpu /waste /group /user /job /healthz /metrics /api/v1/session; do
		assert_equal "$path $(status_of get $path)" "$path 200"
	done
}

@test "its store opens whole, before and after a further ingest" {
	cp -r "$RELEASE/store" store
	muster export --store store -o before.jsonl
	assert_keeps "$RELEASE/store.jsonl" before.jsonl
	printf 'JobID|User|State|Start|End\n999999999|zoe|COMPLETED|2030-01-01T00:00:00|2030-01-01T01:00:00\n' >later.psv
	muster ingest later.psv --store store
	muster export --store store -o all.jsonl
	assert_keeps "$RELEASE/store.jsonl" <(grep -v '"zoe"' all.jsonl)
}

@test "its ledger opens whole" {
	query '.tables.log[]' outreach log --ledger "$FIXTURES/ledger-1" >log.jsonl
	assert_keeps "$RELEASE/ledger.jsonl" log.jsonl
}

@test "its list of batch folders leads to its batch, which opens whole" {
	stand_in squeue <<<:
	cp -r "$FIXTURES/batch" .
	mv batch/v1/* "batch/v1/$(id -un)_20260301_090000_123456"
	mkdir -p "$HOME/.local/state/muster"
	sed "s|/FIXTURES|$PWD|" "$RELEASE/batch-folders" >"$HOME/.local/state/muster/batch-folders"
	query '.tables.tasks[]' batch show >tasks.jsonl
	assert_keeps "$RELEASE/batch-tasks.jsonl" tasks.jsonl
}

@test "its capture opens whole" {
	for view in jobs nodes; do
		query ".tables.${view}[]" $view --from "$FIXTURES/capture-v1" >rows.jsonl
		assert_keeps "$RELEASE/capture-$view.jsonl" rows.jsonl
	done
}
