# shellcheck shell=bash
# Small histories whose sums are easily done by hand.

# job_rows 'ID USER ACCOUNT START HOURS GPUS [STATE]'...: a dump of jobs with one CPU and a100 GPUs, that
# did not wait. Times are UTC, and $LIMIT is their time limit.
job_rows() {
	local row id user account start hours gpus state
	echo 'JobID|User|Account|State|Submit|Start|End|Timelimit|AllocTRES'
	for row; do
		read -r id user account start hours gpus state <<<"$row"
		echo "$id|$user|$account|${state:-COMPLETED}|$start:00|$start:00|$(date -ud "$start UTC + $hours hours" +%FT%T)|${LIMIT:-UNLIMITED}|cpu=1,gres/gpu=$gpus,gres/gpu:a100=$gpus"
	done
}
