# shellcheck shell=bash
# Small histories, as sacct prints them, for the tests of waste and outreach.

JOB_ID=100

sacct_header() {
	echo 'JobID|JobName|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|ReqTRES|AllocTRES|TRESUsageInTot'
}

# ran USER GPUS START END [GPU_MEMORY_USED]: a job on GPUS such as a100=2. The times are in March
# 2026, such as 02T10:00. submit, eligible, account, qos, state and name may be set around the call.
ran() {
	local tres="cpu=1,gres/gpu:${2//,/,gres/gpu:},mem=1G,node=1" id=$((++JOB_ID))
	local start=2026-03-$3:00 end=2026-03-$4:00 waited
	waited="2026-03-${submit:-$3}:00|2026-03-${eligible:-${submit:-$3}}:00"
	echo "$id|${name:-train}|$1|${account:-lab}|gpu|${qos:-normal}|${state:-COMPLETED}|$waited|$start|$end|$tres|$tres|"
	echo "$id.batch|batch|||||COMPLETED|$start|$start|$start|$end||$tres|cpu=00:30:00,mem=500M${5:+,gres/gpumem=$5}"
}

# waited USER GRES SUBMIT ELIGIBLE END: a job that was cancelled before it started.
waited() {
	local eligible=Unknown
	[[ $4 == never ]] || eligible=2026-03-$4:00
	echo "$((++JOB_ID))|w|$1|lab|gpu|normal|CANCELLED|2026-03-$3:00|$eligible|None|2026-03-$5:00|cpu=1,$2,node=1||"
}

# small_jobs USER DAY: three jobs of an hour that use 4 GiB of an A100's 80.
small_jobs() {
	ran "$1" a100=1 "$2T01:00" "$2T02:00" 4G
	ran "$1" a100=1 "$2T03:00" "$2T04:00" 4G
	ran "$1" a100=1 "$2T05:00" "$2T06:00" 4G
}
