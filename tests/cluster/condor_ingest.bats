#!/usr/bin/env bats
# Ingest from a real HTCondor. The sample jobs are those of testbed/condor-up.sh.
load ../support/common
load ../support/cluster
load ../support/history

setup_file() { cluster_start condor; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

in_history() { [[ $(as_admin condor_history -constraint "JobBatchName == \"$1\"" -af ClusterId) ]]; }

@test "with no store, usage has the 4 jobs that ended and the 4 that run" {
	assert_equal "$(query '.tables.totals[0].jobs' report usage)" 8
}

@test "with no store, job finds one that has finished" {
	assert_has "$(muster job "$(as_admin condor_history -constraint 'JobBatchName == "failed"' -af:j Owner | cut -d' ' -f1)")" FAILED
}

@test "the store has what condor_history has, live or saved" {
	local form sql='SELECT id, "user", elapsed_s FROM runs WHERE end_time IS NOT NULL ORDER BY job_number' expected
	expected=$(as_admin condor_history -af:j Owner 'int(RemoteWallClockTime)' | sort -n | tr ' ' , | paste -sd ' ')
	assert_equal "$(added)" '[8,0]'
	assert_equal "$(rows "$sql")" "$expected"
	assert_equal "$(rows 'SELECT name, state, exit_code, exit_signal, gpus, gpu_type, start_time IS NULL FROM runs WHERE end_time IS NOT NULL ORDER BY job_number')" \
		'finished,COMPLETED,0,0,1,NVIDIA A100-SXM4-80GB,false failed,FAILED,3,0,0,,false signalled,FAILED,0,9,0,,false never-ran,CANCELLED,,,0,,true'
	for form in -long -json; do
		as_user alice sh -c "condor_history $form >saved"
		assert_equal "$(rows "$sql" --db saved)" "$expected"
		assert_has "$(added saved)" '[0,'
	done
}

@test "a running job counts as far as it has come, and gets its final record when it ends" {
	local held='.tables.totals[0].gpu_hours * 3600 / 2' start before
	start=$(as_admin condor_q -allusers -constraint 'JobBatchName == "train"' -af JobStartDate)
	before=$EPOCHSECONDS
	muster ingest
	query "$held | round | . >= $((before - start)) and . <= $((EPOCHSECONDS - start))" report usage -A vision | grep -x true
	as_admin condor_rm -constraint 'JobBatchName == "train"'
	eventually 60 in_history train
	assert_has "$(added)" '[0,'
	assert_equal "$(rows "SELECT state, account, cpus, gpus, elapsed_s FROM runs WHERE name = 'train'")" \
		"CANCELLED,vision,4,2,$(as_admin condor_history -constraint 'JobBatchName == "train"' -af 'int(RemoteWallClockTime)')"
}

@test "another schedd's history is read, past its limit for remote queries" {
	local spool=$CLUSTER/second job ended
	install -d -o 61000 -g 61000 "$spool"
	for job in 1 2 3 4 5; do
		ended=$((EPOCHSECONDS - (6 - job) * 10 * 86400))
		printf '%s\n' "ClusterId = $job" 'ProcId = 0' "GlobalJobId = \"second@head#$job.0#$((ended - 60))\"" 'Owner = "erin"' \
			'MyType = "Job"' 'JobStatus = 4' 'RequestCpus = 1' "QDate = $((ended - 60))" "JobStartDate = $((ended - 60))" "EnteredCurrentStatus = $ended" \
			"*** Offset = 0 ClusterId = $job ProcId = 0 Owner = \"erin\" CompletionDate = $ended"
	done >"$spool/history"
	as_admin env _CONDOR_SCHEDD_NAME=second@head "_CONDOR_SPOOL=$spool" "_CONDOR_LOG=$spool" "_CONDOR_LOCK=$spool" \
		_CONDOR_USE_PROCD=false _CONDOR_HISTORY_HELPER_MAX_HISTORY=2 setsid --fork condor_schedd -f </dev/null >/dev/null 2>&1 3>&-
	is_capped() { [[ $(as_admin condor_history -name second@head -af ClusterId | wc -l) == 2 ]]; }
	eventually 60 is_capped
	muster ingest --store both
	assert_equal "$(rows "SELECT count(*) FILTER (\"user\" = 'erin'), count(*) FILTER (name = 'finished') FROM runs" --store both)" 5,1
	assert_lacks "$(query .notes report usage --store both)" partial
}
