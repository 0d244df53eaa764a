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
	make_cards "$CLUSTER/idle" 0 4
	as_user alice env "MUSTER_SYSFS=$CLUSTER/busy" muster submit --name busy --mem 200M "$@" --command "$wait"
	as_user bob env "MUSTER_SYSFS=$CLUSTER/idle" muster submit --name idle --mem 200M "$@" --command "$wait"
	as_user carol muster submit --name bare --mem 200M "$@" --no-record \
		-- perl -e '$x = "a"; $x x= 50e6; sleep 1 until -e $ARGV[0]' "$CLUSTER/stop"
}

check_both_are_seen_live() {
	local seen='[.tables.jobs[] | select(.name != "bare") | [.name, .gpu_now_pct, .idle_gpus]] | sort'
	eventually 180 shows '[["busy",90,0],["idle",0,1]]' staff_query "$seen" jobs || fail "$(staff jobs)"
	# A mean takes a second sample.
	eventually 60 shows '[90,25,true]' query '.tables.jobs[0] | [(.gpu_pct | round), .gpu_mem_pct, .mem_pct > 0]' job "$(id_of busy)" ||
		fail "$(muster job "$(id_of busy)")"
	assert_equal "$(query '[.tables.gpus[] | [.state, .age_s < 300]]' job "$(id_of busy)")" '[["busy",true]]'
	assert_equal "$(query '[.tables.tasks[].gpu_now_pct]' batch show busy)" '[90]'
	assert_equal "$(staff_query '[.tables.idle[] | [.name, .user, .idle_gpus, .source]]' waste --now)" '[["idle","bob",1,"recorder"]]'
	# bob's recording is not alice's to read.
	assert_equal "$(query '.tables.idle' waste --now)" '[]'
}

# check_the_nodes_recorder CGROUP NODE: the scheduler is real, and the job's cgroup is made of files.
check_the_nodes_recorder() {
	local sys=$CLUSTER/busy out=$CLUSTER/site/recordings
	mkdir -p "$sys/fs/cgroup/$1"
	touch "$sys/fs/cgroup/cgroup.controllers"
	echo 'usage_usec 0' >"$sys/fs/cgroup/$1/cpu.stat"
	printf '%s\n' 'anon 3145728' 'shmem 0' >"$sys/fs/cgroup/$1/memory.stat"
	chmod -R a+rX "$sys/fs"
	install -d -m 777 "$CLUSTER/site"
	as_user bob env "MUSTER_SYSFS=$sys" bash -c 'muster record --node --node-name "$0" --interval 0.2 --out "$1" &
		until grep -rqs "^s .* 90 20480 " "$1" || ((SECONDS > 120)); do sleep 0.2; done
		kill $! && wait $!' "$2" "$out"
	assert_equal "$(grep -h '^user' "$out"/*)" 'user carol'
	assert_equal "$(staff_query '[.tables.jobs[] | .job, .gpus, (.gpu_util_pct | round), .mem_used_bytes]' plot -c "$out")" \
		"[\"$(id_of bare)\",1,90,3145728]"
	run -1 as_user alice cat "$out"/*
}

has_both_in_store() {
	staff ingest --since '1h ago' &&
		shows '[["busy",90],["idle",0]]' staff_query \
			'[.tables.jobs[] | select(.name != "bare" and .gpus > 0 and .state == "COMPLETED") | [.name, (.gpu_pct | round)]] | sort' jobs --all
}

check_the_idle_one_is_waste() {
	local busy
	busy=$(id_of busy)
	touch "$CLUSTER/stop"
	[[ $CLUSTER_KIND != slurm ]] || # its accounting can be asked without a store
		eventually 180 shows '["COMPLETED",90]' query '.tables.jobs[0] | [.state, (.gpu_pct | round)]' job "$busy"
	eventually 180 has_both_in_store || fail "$(staff jobs --all)"
	assert_equal "$(staff_query '[.tables.jobs[].user]' waste --min-elapsed 1 --rule never-used-gpu \
		--threshold never-used-gpu.jobs_above=0,never-used-gpu.gpu_hours_above=0)" '["bob"]'
	assert_has "$(staff_query '.tables.checks[] | select(.check == "cover").detail' doctor)" 'GPU hours (recorder'
}
