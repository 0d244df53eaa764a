#!/usr/bin/env bats
# The everyday commands put their answer first, on a terminal of 80 by 24.
# shellcheck disable=SC2154
load ../support/common

setup() { isolate; }
on_screen() { COLUMNS=${WIDTH:-80} LINES=24 muster "$@" --demo 2>&1; }

@test "who, nodes --free, jobs --me and waste fit one screen, with their notes and the prompt" {
	for WIDTH in 80 120; do
		for command in who 'nodes --free' 'jobs --me' waste; do
			# shellcheck disable=SC2086
			run -0 on_screen $command
			(($(wc -l <<<"$output") < 24 && $(LC_ALL=C.UTF-8 wc -L <<<"$output") <= WIDTH)) || fail "$command" "$output"
		done
	done
}

@test "who leads with what is usable, and a pipe still gets every holder" {
	assert_has "$(on_screen who | head -n 1)" "Usable now: $(query '.tables.totals[0].gpus_usable' who --demo) of"
	assert_has "$(muster who --demo)" "$(query '.tables.holders[-1].user' who --demo)"
	assert_equal "$(query '.tables | keys_unsorted[:5]' who --demo)" '["holders","jobs","gpu_types","totals","queue"]'
}

@test "nodes --free lists every usable GPU and nothing else" {
	assert_equal "$(query '[.tables.nodes[].gpus_usable] | [add, min > 0]' nodes --free --demo)" \
		"[$(query '.tables.totals[0].gpus_usable' nodes --demo),true]"
}

@test "jobs --me shows the time taken, the time left and the node, and not one's own name" {
	run -0 on_screen jobs --me
	[[ $output == *NODES_OR*ELAPSED*LEFT*REASON* && $output != *heron* ]]
	assert_equal "$(query '[.tables.jobs[] | select(.state == "RUNNING") | .elapsed_s + .time_left_s == .time_limit_s] | unique' jobs --me --demo)" '[true]'
}

@test "waste names each person once" {
	assert_equal "$(on_screen waste | grep -c "^$(query '.tables.people[0].user' waste --demo) ")" 1
}

@test "why takes --gpu-mem, and then counts only GPUs that are large enough" {
	assert_equal "$(query '.tables.reasons[0].cause' why --demo --gpu-mem 600)" impossible
	assert_equal "$(query '.tables.reasons[0].cause' why --demo --gpu-mem 60 --gpu-type v100)" impossible
	assert_lacks "$(query '.tables.suggestions[].command' why --demo --gpus 4 --gpu-type a100 --gpu-mem 60)" l40s
	assert_has "$(query '.tables.suggestions[].command' why --demo --gpus 4 --gpu-type a100)" l40s
}

@test "why suggests nothing that both the queue and the past speak against" {
	local waits
	waits=$(muster why --demo --gpus 4 --gpu-type a100 --mem 256G --time 3h | sed -n 's/.*waited a median of //p')
	[[ $waits && $waits != *[hd]* ]]
	assert_equal "$(query '[.tables.suggestions[] | select((.has_room | not) or .jobs_ahead > 0) | select(.median_wait_s > 3600)]' \
		why --demo --gpus 4 --gpu-type a100 --mem 256G --time 3h)" '[]'
}
