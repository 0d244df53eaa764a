#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# The view plot through the HTTP API: which jobs it finds, for whom, and how it fails.
load ../support/common
load ../support/recorder
load ../support/serve

setup() {
	isolate
	configure_roles
}
teardown() { serve_stop; }

ear() { "$MUSTER_PYTHON" -S "$ROOT/tests/support/ear_files.py" "$@"; }

# serve_history [CONFIG_LINE...]: ana of vision, whom EAR's files name, ran 117_5, 27+1 and 30. Job 40 was bob's.
serve_history() {
	printf '%s\n' "$@" >>roles.yaml
	{
		echo "$SACCT_HEADER"
		past_job 122 ana vision task 1 | sed 's/^122/117_5/'
		past_job 28 ana vision part 1 | sed 's/^28/27+1/'
		past_job 30 ana vision plain 1
		past_job 40 bob vision reused 1
	} >jobs.psv
	muster ingest jobs.psv --store store
	serve_start --store store
}

# plotted VIEWER JOB: the jobs drawn, or else the status, as the dashboard asks.
plotted() {
	local status
	status=$(get_as "$1" /api/v1/plot?if-any --get --data-urlencode "jobid=$2" --output answer.json --write-out '%{http_code}')
	if ((status == 200)); then jq -r '[.tables.jobs[].job] | join(" ")' answer.json; else echo "$status"; fi
}

@test "recordings of a task or a part are for their owner and the PI, by the id that users know" {
	((EUID == 0)) || skip_unless_ci 'only root and the site speak of the jobs of others'
	for id in 122 28; do
		recording site $id ana $((EPOCHSECONDS - 86400)) 7200 '"2 4194304 0 0 90 30000 300 60"'
	done
	serve_history "recordings: {path: $PWD/site}"
	for viewer in ana pia sam; do
		assert_equal "$(plotted $viewer 117_5) $(plotted $viewer 27+1) $(plotted $viewer 30)" '117_5 27+1 204'
	done
	assert_equal "$(plotted bob 117_5) $(plotted bob 28)" '204 204'
}

@test "a running job is found in the queue, and its use is hidden from strangers" {
	serve_start --demo
	await_snapshot
	id=$(get '/api/v1/jobs?user=heron&state=running' | jq -r '[.tables.jobs[].id | select(contains("_"))][0]')
	for viewer in heron pia sam; do
		assert_equal "$(plotted $viewer "$id")" "$id"
	done
	assert_equal "$(plotted crane "$id") $(plotted crane "${id%_*}")" '204 204'
}

@test "EAR's profile is found by the same ids, and the job's record says which PI sees it" {
	for id in 122 28 30 40; do
		ear apps 5.1 $id | sed '1s/$/;ACCOUNTID/; 2s/$/;nlp/' >"$HOME/$id-l"
	done
	stand_in eacct <<<'cp "$HOME/${2%.*}$3" "$5" 2>/dev/null || echo "No loops retrieved"'
	sed -i 's/^pis: {/&nlp: [ned], /' roles.yaml
	serve_history
	for viewer in ana pia; do
		assert_equal "$(for id in 117_5 27+1 30 30.0; do plotted $viewer $id; done | xargs)" '122.0 28.0 30.0 30.0'
	done
	assert_equal "$(plotted ned 30) $(plotted bob 30) $(plotted bob 117_5)" '204 204 204'
	# The number came again: EAR's job is not the one on record.
	assert_equal "$(plotted bob 40) $(plotted pia 40)" '204 204'
}

@test "an eacct that fails is a failure for everyone, and only staff see the cause" {
	stand_in eacct <<<'echo "cannot reach secret_database" >&2; exit 1'
	serve_history
	for id in 30 117_5 99; do
		assert_equal "$(plotted ana $id)" 500
		assert_lacks "$(<answer.json)" secret_
		assert_equal "$(plotted sam $id)" 500
		assert_has "$(<answer.json)" secret_database
	done
}

@test "so is a folder of recordings that is gone, or a recording that cannot be read" {
	serve_history "recordings: {path: $PWD/secret_site}"
	assert_equal "$(plotted ana 30)" 500
	assert_lacks "$(<answer.json)" secret_
	assert_equal "$(plotted sam 30)" 500
	assert_has "$(<answer.json)" "secret_site': No such file"

	recording secret_site 122 ana $((EPOCHSECONDS - 86400)) 60 '"1 1 0 0"'
	sed -i '1s/1/2/' secret_site/*
	assert_equal "$(plotted ana 117_5) $(plotted ana 27+1)" '500 204'
}
