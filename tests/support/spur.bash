# shellcheck shell=bash disable=SC2154
# Stand-ins for Spur's commands, which answer from tests/fixtures/spur. Load common.bash first.

# spur_stand_ins [0.4|0.8|0.11]: call after isolate. Any other command, such as sbatch, is added
# with stand_in. A file in $SPUR_OWN takes the place of the fixture of that name, and every call
# is logged to $SPUR_OWN/calls.
spur_stand_ins() {
	local name
	export SPUR_RELEASE=${1:-0.11} SPUR_FIXTURES=$FIXTURES/spur SPUR_OWN=$BATS_TEST_TMPDIR/spur
	export SPUR_CONTROLLER_ADDR=controller.invalid:6817
	unset SPUR_AUTH_TOKEN
	mkdir -p "$SPUR_OWN"
	for name in spur squeue sinfo scontrol; do
		ln -sf "$ROOT/tests/support/spur-stand-in" "$STAND_INS/$name"
	done
}
