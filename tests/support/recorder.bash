# shellcheck shell=bash disable=SC2154
# Stand-in GPUs for the recorder. Load common.bash first.

# build_nvml FOLDER: puts the stand-in for NVIDIA's library there, if NVIDIA's header was fetched.
build_nvml() {
	local header
	for header in "$MUSTER_DEPS"/test-nvml/targets/*/include/nvml.h; do
		[[ -e $header ]] || return 0
		cc -shared -fPIC -isystem "${header%/*}" "$ROOT/tests/support/nvml_stand_in.c" -o "$1/libnvidia-ml.so.1"
	done
}

# need_nvml FOLDER
need_nvml() {
	[[ -e $1/libnvidia-ml.so.1 ]] || skip_unless_ci "NVIDIA's header comes from conda-forge, which needs micromamba or conda"
}

# gpus LINE...: the node's GPUs from now on; see nvml_stand_in.c. Call build_nvml "$BATS_FILE_TMPDIR" before.
gpus() {
	need_nvml "$BATS_FILE_TMPDIR"
	export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR NVML_STAND_IN=$BATS_TEST_TMPDIR/gpus
	printf '%s\n' "$@" >"$NVML_STAND_IN.new"
	mv "$NVML_STAND_IN.new" "$NVML_STAND_IN"
}

# recording FOLDER ID USER START SECONDS SAMPLE [HEADER_LINE...]: writes one as the manual describes it, with a
# sample every 10 s. SAMPLE is awk for what follows "s TIME SPAN", with t for the seconds so far.
recording() {
	local node=${NODE:-gpu01}
	mkdir -p "$1"
	{
		printf '%s\n' 'muster-recording 1' 'scheduler slurm' "id $2" "user $3" "node $node" "start $4" "${@:7}" ''
		awk "BEGIN { for (t = 10; t <= $5; t += 10) { \$0 = $6
			for (i = 0; t == 10 && i < (NF - 4) / 4; i++) print \"gpu\", i, 81920, i, \"GPU-$node-\" i, \"A100\"
			printf \"s %d 10 %s\\n\", $4 + t, \$0 } }"
		[[ ${UNFINISHED-} ]] || echo 'end 0'
	} >"$1/$2@$2@$node@$4-${SERIAL:-1}.rec"
}
