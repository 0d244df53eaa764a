# shellcheck shell=bash disable=SC2154,SC2016
# From submitting a busy job and an idle one to finding the idle one, on a real scheduler. The GPUs
# are files that look like AMD's driver. Load common.bash and cluster.bash first.

# make_cards FOLDER BUSY_PCT MEMORY_MIB: four, named as the test pool's are.
make_cards() {
	local card device
	for card in 0 1 2 3; do
		device=$1/class/drm/card$card/device
		mkdir -p "$device"
		echo 0x1002 >"$device/vendor"
		echo "a100000$((card + 1))" >"$device/unique_id"
		echo "$2" >"$device/gpu_busy_percent"
		echo $(($3 << 20)) >"$device/mem_info_vram_used"
		echo $((80 << 30)) >"$device/mem_info_vram_total"
	done
	chmod -R a+rX "$1"
}

staff() { as_admin env "PATH=$CLUSTER/bin:/usr/bin:/bin" "HOME=$CLUSTER/staff" muster "$@"; }
staff_query() { staff "${@:2}" --json | jq -cr "$1"; }
# shows EXPECTED COMMAND...
shows() { [[ $("${@:2}") == "$1" ]]; }
id_of() { staff_query ".tables.jobs[] | select(.name == \"$1\").id" jobs; }

# Call from setup_file(), with the options that ask for one of those GPUs. alice's job is busy and
# bob's idle; carol's has no recorder, and holds 50 MB.
submit_three_jobs() {
	local wait="until [ -e '$CLUSTER/stop' ]; do sleep 0.2; done"
	unset XDG_STATE_HOME
	export MUSTER_CONFIG=$CLUSTER/muster.yaml
	install -d -m 1777 "$CLUSTER/recordings"
	mkdir "$CLUSTER/staff"
	printf '%s\n' "recordings: {path: $CLUSTER/recordings}" 'waste: {idle_after: 2s}' |
		install -m 644 /dev/stdin "$MUSTER_CONFIG"
	make_cards "$CLUSTER/busy" 90 20480
	make_cards "$CLUSTER/idle" 0 0
	as_user alice env "MUSTER_SYSFS=$CLUSTER/busy" muster submit --name busy --mem 200M "$@" --command "$wait"
	as_user bob env "MUSTER_SYSFS=$CLUSTER/idle" muster submit --name idle --mem 200M "$@" --command "$wait"
	as_user carol muster submit --name bare --mem 200M "$@" --no-record \
		-- perl -e '$x = "a"; $x x= 50e6; sleep 1 until -e $ARGV[0]' "$CLUSTER/stop"
}

check_both_are_seen_live() {
	local seen='[.tables.jobs[] | select(.name != "bare") | [.name, .gpu_now_pct, .idle_gpus]] | sort'
	eventually ${W:-180} shows '[["busy",90,0],["idle",0,1]]' staff_query "$seen" jobs || fail "$(staff jobs)"
	assert_equal "$(query '.tables.jobs[0] | [.gpu_pct, .gpu_mem_pct, .mem_pct > 0]' job "$(id_of busy)")" '[90,25,true]'
	assert_equal "$(query '[.tables.gpus[] | [.state, .age_s < 300]]' job "$(id_of busy)")" '[["busy",true]]'
	assert_equal "$(query '[.tables.tasks[].gpu_now_pct]' batch show busy)" '[90]'
	assert_equal "$(staff_query '[.tables.idle[] | [.name, .user, .idle_gpus, .source]]' waste --now)" '[["idle","bob",1,"recorder"]]'
	# bob's recording is not alice's to read.
	assert_equal "$(query '.tables.idle' waste --now)" '[]'
}

has_both_in_store() {
	staff ingest --since '1h ago' &&
		shows '[["busy",90],["idle",0]]' staff_query \
			'[.tables.jobs[] | select(.name != "bare" and .state == "COMPLETED") | [.name, .gpu_pct]] | sort' jobs --all
}

check_the_idle_one_is_waste() {
	local busy
	busy=$(id_of busy)
	touch "$CLUSTER/stop"
	[[ $CLUSTER_KIND != slurm ]] || # its accounting can be asked without a store
		eventually ${W:-180} shows '["COMPLETED",90]' query '.tables.jobs[0] | [.state, .gpu_pct]' job "$busy"
	eventually ${W:-180} has_both_in_store || fail "$(staff jobs --all)"
	assert_equal "$(staff_query '[.tables.jobs[].user]' waste --min-elapsed 1 --rule never-used-gpu \
		--threshold never-used-gpu.min_jobs=0,never-used-gpu.min_gpu_hours=0)" '["bob"]'
	assert_has "$(staff_query '.tables.checks[] | select(.check == "cover").detail' doctor)" 'GPU hours (recorder'
}
