# shellcheck shell=bash
# For tests of ingest. Load common.bash first.

# rows SQL [OPTION...]: the query's rows as CSV on one line, without the header.
rows() {
	local answer
	answer=$(muster sql "$@" --all --csv) || return
	tail -n +2 <<<"$answer" | tr -d '\r' | paste -sd ' '
}

# totals OPTION...: jobs, CPU hours and GPU hours of all the history, as recorded.
totals() {
	query '.tables.totals[0] | [.jobs, ((.cpu_hours | values) + .overrun_cpu_hours // null),
		((.gpu_hours | values) + .overrun_gpu_hours // null)] | map(if . then . * 10000 | round / 10000 else . end)' \
		report usage --all "$@"
}

# added ARGUMENT...: ingests, and prints how many runs were added and updated.
added() { query '[([.tables.sources[].added] | add), ([.tables.sources[].updated] | add)]' ingest "$@"; }
