#!/usr/bin/env bats
# Ingest from a real HTCondor. The sample jobs are those of testbed/condor-up.sh.
load ../support/common
load ../support/cluster
load ../support/history

setup_file() { cluster_start condor; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

in_history() { [[ $(as_admin condor_history -constraint "JobBatchName == \"$1\"" -af ClusterId) ]]; }

@test "with no store, usage comes from condor_history" {
	assert_equal "$(query '.tables.totals[0].jobs' report usage)" 4
}

@test "the store has what condor_history has, live or saved" {
	local form sql='SELECT id, "user", elapsed_s FROM runs ORDER BY job_number' expected
	expected=$(as_admin condor_history -af:j Owner 'int(RemoteWallClockTime)' | sort -n | tr ' ' , | paste -sd ' ')
	assert_equal "$(added)" '[4,0]'
	assert_equal "$(rows "$sql")" "$expected"
	assert_equal "$(rows 'SELECT name, state, exit_code, exit_signal, gpus, gpu_type, start_time IS NULL FROM runs ORDER BY job_number')" \
		'finished,COMPLETED,0,0,1,NVIDIA A100-SXM4-80GB,false failed,FAILED,3,0,0,,false signalled,FAILED,0,9,0,,false never-ran,CANCELLED,,,0,,true'
	for form in -long -json; do
		as_user alice sh -c "condor_history $form >saved"
		assert_equal "$(rows "$sql" --db saved)" "$expected"
		assert_has "$(added saved)" '[0,'
	done
}

@test "a job that was running is added once it has left the queue" {
	as_admin condor_rm -constraint 'JobBatchName == "train"'
	eventually 60 in_history train
	assert_has "$(added)" '[1,'
	assert_equal "$(rows "SELECT state, account, cpus, gpus, elapsed_s FROM runs WHERE name = 'train'")" \
		"CANCELLED,vision,4,2,$(as_admin condor_history -constraint 'JobBatchName == "train"' -af 'int(RemoteWallClockTime)')"
}
