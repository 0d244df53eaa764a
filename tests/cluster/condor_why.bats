#!/usr/bin/env bats
# status and why on a real HTCondor pool. The sample jobs are those of testbed/condor-up.sh.
# shellcheck disable=SC2016
load ../support/common
load ../support/cluster
load ../support/top

setup_file() { cluster_start condor; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }
teardown() { screen_stop; }

machines() { as_admin condor_status -constraint "SlotType =!= \"Dynamic\" && ($1)" -af Machine | wc -l; }
runs() { [[ $(as_admin condor_q -allusers "$1" -af JobStatus) == 2 ]]; }
was_tried() { [[ $(as_admin condor_q -allusers "$1" -af LastRejMatchReason) != undefined ]]; }

@test "status leaves out the sections that the pool cannot fill, and its checks can be pasted" {
	report=$(muster status)
	assert_has "$report" 'as HTCondor gives nothing for them: 1. Accounts and QoS; 3. QoS limits'
	assert_lacks "$report" ' here.'
	assert_has "$(grep -E '  # [0-9]' <<<"$report" | as_user alice bash -e)" slot1@gpu01
	assert_has "$report" 'condor_status'
	assert_lacks "$report" ' here.'
	assert_has "$(query .notes status -M other)" 'HTCondor cannot honour --cluster'
	assert_equal "$(query '.tables.queue[0] | [.running, .pending, .gpus]' status)" '[4,2,4]'
	assert_has "$report" '1 with no way to start'
	assert_has "$(muster status --table commands --csv)" '-better-analyze'
}

@test "why counts the machines for each clause, and names the one that none can meet" {
	answer=$(muster why --json)
	assert_equal "$(jq -r '.tables.reasons[] | "\(.name) \(.cause)"' <<<"$answer")" 'no-match impossible'
	assert_has "$(jq -r '.tables.reasons[0].explanation' <<<"$answer")" 'GlobalMemoryMb >= 200000'
	assert_equal "$(query '.tables.reasons[] | select(.name == "no-match") | .cause' why --all-users)" impossible
	assert_equal "$(jq -c '[.tables.clauses[] | select(.clause | test("OpSys|GPUs")) | .machines]' <<<"$answer")" \
		"[$(machines 'OpSys == "LINUX"'),0]"
}

@test "a job that can never start is ahead of nobody" {
	assert_has "$(query '.tables.reasons[0].explanation' why --gpus 1)" 'Nothing seems to be in its way'
}

@test "the dashboard and top call that job impossible too" {
	local socket=$CLUSTER/home/alice/http.sock
	ask() { curl -sf --unix-socket "$socket" -H 'Authorization: Bearer alices' http://localhost/api/v1/why; }
	# shellcheck disable=SC2016
	as_user alice bash -c 'echo $$ >serve.pid; MUSTER_TOKEN=alices exec muster serve --listen unix:http.sock' 3>&- &
	eventually 90 ask
	answer=$(ask | jq -r '.tables.reasons[0].cause')
	as_user alice bash -c 'kill "$(<serve.pid)"'
	assert_equal "$answer" impossible

	screen_start 120 30 "$CLUSTER/run" -u alice "$CLUSTER/bin/muster" top --ascii
	screen_shows no-match
	press 3 / n o - m Enter
	screen_shows '3 Queue \(1\)'
	press w
	screen_shows 'never'
}

@test "a job that waits for a GPU which is only busy is not called impossible" {
	id=$(as_user carol condor_submit -terse - <<<$'executable = /bin/true\nrequest_gpus = 1\nrequire_gpus = Capability > 8.0\nqueue')
	assert_equal "$(query '.tables.reasons[0].cause' why "${id%% *}")" hardware
	# And again once the negotiator has given its own reason.
	eventually 90 was_tried "${id%% *}"
	assert_equal "$(query '.tables.reasons[0].cause' why "${id%% *}")" hardware
}

@test "the command for a held job releases it" {
	answer=$(CLUSTER_USER=bob query '.tables.reasons[0]' why)
	assert_has "$(jq -r .explanation <<<"$answer")" 'submitted on hold'
	as_user bob bash -c "$(jq -r .command <<<"$answer")"
	eventually 90 runs "$(jq -r .id <<<"$answer")"
}

@test "why compares user priorities" {
	local job='executable = /bin/true\nrequest_gpus = 4\nbatch_name = turn\nqueue\n'
	for user in alice bob; do as_user $user sh -c "printf '$job' | condor_submit -"; done
	as_admin condor_userprio -setprio alice@pool.test 80
	as_admin condor_userprio -setprio bob@pool.test 20
	# Both fade as we watch. The usual factor is 1000, and two halvings take two days.
	[[ $(muster why | xargs -0 | tr -s ' \n' ' ') =~ user\ priority\ is\ (79|80),[0-9]{3}\ and\ theirs\ [0-9,]+,\ and\ the\ lower.*counts\ half\ after\ 1d ]]
	assert_lacks "$(query '.tables.reasons[0].explanation' why turn)" 'No job that you can see'
}
