# shellcheck shell=bash disable=SC2154
# Stand-ins for Slurm's commands, for what the test cluster cannot show. Load common.bash first.

# slurm_stand_ins JOBS_JSON NODES_JSON: each is an array of objects, keyed by Slurm's field names.
# scontrol prints the file job-detail for "show job", and logs its calls in scontrol.log.
slurm_stand_ins() {
	local program
	printf '%s\n' "$1" >"$STAND_INS/squeue.json"
	printf '%s\n' "$2" >"$STAND_INS/sinfo.json"
	for program in squeue sinfo; do
		stand_in $program <<-SCRIPT
			[[ \$* == *-O* ]] || exec echo slurm 24.11.5
			exec "$MUSTER_PYTHON" -IS "$ROOT/tests/support/slurm_stand_in.py" $program "$STAND_INS/$program.json" "\$@"
		SCRIPT
	done
	stand_in scontrol <<-SCRIPT
		echo "\$*" >>"$PWD/scontrol.log"
		[[ \$* != *job* ]] || cat "$PWD/job-detail"
	SCRIPT
}
