# shellcheck shell=bash disable=SC2154
# Lets the cluster $1 start once the awaited clusters have left the queue. If one of the tasks in
# the folder, or of the jobs, did not succeed, it removes that cluster instead.
cluster=$1

# A schedd that does not answer counts as having them.
is_queued() {
	local jobs factories
	jobs=$(condor_q "$@" -af ClusterId) && factories=$(condor_q -factory "$@" -af ClusterId) || return 0
	[[ $jobs$factories ]]
}

pause=1
while is_queued "${awaited[@]}"; do
	is_queued "$cluster" || exit 0
	sleep $((pause < 60 ? pause++ : 60))
done
for ((task = 0; task < tasks; task++)); do
	grep -qsF '(return value 0)' "$folder/$task.log" ||
		exec condor_rm -reason "task $task of ${folder##*/} did not succeed" "$cluster"
done
for job in "${jobs[@]}"; do
	[[ $(condor_history "$job" -af 'JobStatus == 4 && ExitCode =?= 0' | sort -u) == true ]] ||
		exec condor_rm -reason "job $job did not succeed" "$cluster"
done
condor_qedit "$cluster" MusterWaits false && condor_reschedule
