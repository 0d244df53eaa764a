#!/usr/bin/env bats
# Several records of one run: pieces cut by sacct -T, and corrections.
load ../support/common

setup() { isolate; }

# dump FILE STATE START END SECONDS [TRES]: job 1, which was submitted on 30 January.
dump() {
	printf '%s\n' 'JobID|User|State|Submit|Start|End|ElapsedRaw|AllocTRES' \
		"1|ann|$2|2026-01-30T09:00:00|2026-$3|2026-$4|$5|${6:-cpu=8,gres/gpu=1,mem=64G,node=1}" >"$1"
}

# stored COLUMNS FILE...: ingests the files, in that order, into a new store.
stored() {
	local store
	store=$(mktemp -d -p .)
	muster ingest --store "$store" "${@:2}" >/dev/null 2>&1 || return
	muster sql --store "$store" --all --format csv "SELECT $1 FROM jobs" | tail -n +2 | tr -d '\r'
}

@test "the pieces of a run that sacct -T cut at a month's edge are one run" {
	for state in RUNNING COMPLETED; do
		dump january $state 01-31T00:00:07 02-01T00:00:00 86393
		dump february COMPLETED 02-01T00:00:00 02-01T12:00:07 43207
		dump whole COMPLETED 01-31T00:00:07 02-01T12:00:07 129600
		for order in 'january february' 'february january' 'whole january february' 'february whole'; do
			read -ra files <<<"$order"
			assert_equal "$order: $(stored state,elapsed_s "${files[@]}")" "$order: COMPLETED,129600"
		done
	done
}

@test "a piece that ends at another zone's midnight does not shorten the whole" {
	dump whole COMPLETED 01-31T00:00:07 02-01T12:00:07 129600
	dump january COMPLETED 01-31T00:00:07 02-01T00:00:00 86393
	assert_equal "$(stored elapsed_s --timezone Europe/Oslo whole january)" 129600
}

@test "three pieces give the whole, also when the middle one comes last" {
	dump january RUNNING 01-31T12:00:00 01-31T23:59:59 43199
	dump february RUNNING 02-01T00:00:00 02-28T23:59:59 2419199
	dump march COMPLETED 03-01T00:00:00 03-01T12:00:00 43200
	assert_equal "$(stored elapsed_s january march february)" $((29 * 86400))
	assert_equal "$(stored elapsed_s march february january)" $((29 * 86400))
}

@test "a corrected record wins, also with a smaller allocation or an earlier end" {
	dump wrong COMPLETED 01-30T10:00:00 01-30T20:00:00 36000 cpu=8,gres/gpu:a100=4,mem=64G,node=1
	dump smaller COMPLETED 01-30T10:00:00 01-30T20:00:00 36000 cpu=4,gres/gpu:v100=2,mem=1G,node=1
	dump shorter FAILED 01-30T10:00:00 01-30T11:00:00 3600
	assert_equal "$(stored cpus,gpus,gpu_type,mem_bytes wrong smaller)" 4,2,v100,1073741824
	assert_equal "$(stored state,elapsed_s wrong shorter)" FAILED,3600
}

@test "a later dump that has only the request leaves the allocation as it is" {
	dump held COMPLETED 01-30T10:00:00 01-30T20:00:00 36000 cpu=8,gres/gpu=4,mem=1G,node=1
	dump asked COMPLETED 01-30T10:00:00 01-30T20:00:00 36000 cpu=1,gres/gpu=1,mem=1M,node=1
	sed -i s/AllocTRES/ReqTRES/ asked
	assert_equal "$(stored cpus,gpus,mem_bytes held asked)" 8,4,1073741824
	assert_equal "$(stored cpus,gpus,mem_bytes asked held)" 8,4,1073741824
}
