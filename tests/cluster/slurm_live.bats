#!/usr/bin/env bats
# who, jobs, nodes and usage on a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
load ../support/common
load ../support/cluster

setup_file() { cluster_start slurm; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

HELD='[.tables.holders[] | [.user, .gpus]]'
SAMPLE_HOLDERS='[["alice",6],["bob",4],["carol",3],["dave.longusername",1]]'

runs() { [[ $(as_admin squeue -h -n "$1" -t RUNNING) ]]; }
has_left() { [[ ! $(as_admin squeue -h -n "$1") ]]; }

cancel() {
	as_admin scancel -n "$1"
	eventually 90 has_left "$1"
}

@test "who shows what each user holds, whichever way they asked" {
	assert_equal "$(query "$HELD" who)" "$SAMPLE_HOLDERS"
	assert_equal "$(query '.tables.holders[0] | [.cpus, .nodes, .running, .pending, .gpus_pending]' who -p gpu)" '[10,2,3,9,9]'
}

@test "a type that the accounting does not track is still named" {
	assert_equal "$(query '[.tables.holders[] | [.gpu_type, .gpus]]' who carol --by gpu-type)" '[["a100",2],["v100",1]]'
}

@test "drained and down GPUs are not free" {
	assert_equal "$(query '.tables.totals[0] | [.gpus, .gpus_held, .gpus_free, .gpus_unavailable]' who)" '[24,14,2,8]'
	assert_equal "$(query '.tables.nodes | length' nodes)" 8
	assert_has "$(muster nodes)" 'gpu05 is drained (ECC errors | ticket=42)'
}

@test "a name with a pipe and a newline arrives whole" {
	assert_equal "$(query '.tables.jobs[].name' jobs --user dave.longusername --state R)" $'odd|name with spaces\nsecond line'
}

@test "the user's own Slurm defaults change nothing" {
	export SQUEUE_USERS=bob SQUEUE_STATES=PENDING SQUEUE_FORMAT='%j %i' SINFO_PARTITION=cpu SLURM_TIME_FORMAT=relative
	assert_equal "$(query "$HELD" who)" "$SAMPLE_HOLDERS"
	assert_equal "$(query '.tables.totals[0].gpus' who)" 24
}

@test "--me is the caller" {
	assert_equal "$(CLUSTER_USER=bob query '[.tables.jobs[].user] | unique' jobs --me)" '["bob"]'
}

@test "a job that takes all of a node's memory strands its other GPUs" {
	id=$(as_user alice sbatch --parsable -J hog -t 5 -w gpu03 --mem=126976M --wrap 'sleep 300')
	eventually 90 runs hog
	node=$(query '.tables.nodes[] | select(.name == "gpu03") | [.gpus_held, .gpus_usable, .reason]' nodes)
	summary=$(muster who)
	cancel hog
	assert_equal "$node" "[3,0,\"job $id and 1 other hold all the memory of gpu03\"]"
	assert_has "$summary" '2 free (1 usable now)'
}

@test "an allocation is interactive, and the parts of a heterogeneous job count apart" {
	as_user carol salloc -J desk -t 5 -p cpu --no-shell 3>&-
	id=$(as_user carol sbatch --parsable -J parts -t 5 -p cpu -c2 --wrap 'sleep 300' : -J parts -t 5 -w gpu03 --gpus=1)
	eventually 90 runs parts
	jobs=$(query '[.tables.jobs[] | select(.name == "desk" or .name == "parts") | [.id, .kind, .gpus, .gpu_type]] | sort' jobs)
	as_admin scancel "$id"
	cancel desk
	assert_has "$jobs" '"interactive",0,null]'
	assert_has "$jobs" "[\"$id+0\",\"batch\",0,null],[\"$id+1\",\"batch\",1,\"v100\"]"
}

@test "with no store, usage comes from sacct and says so" {
	assert_has "$(query '.notes[]' report usage)" "'muster ingest'"
	assert_equal "$(query '.tables.totals[0].users' report usage)" 4
}

nothing_runs() { [[ ! $(as_admin sacct -anXP -o State) =~ RUNNING|PENDING ]]; }

@test "after ingest, usage agrees with sums taken from sacct" {
	muster ingest
	as_admin scancel --state=PENDING
	as_admin scancel --state=RUNNING
	eventually 90 nothing_runs
	muster ingest
	expected=$(as_admin sacct -anXPD -S now-1days -o User,ElapsedRaw,AllocTRES | awk -F'|' '
		function count(key) { return match($3, "(^|,)" key "=[0-9]+") ? substr($3, index($3, key "=") + length(key) + 1) + 0 : 0 }
		{ cpu[$1] += $2 * count("cpu"); gpu[$1] += $2 * count("gres/gpu") }
		END { for (user in cpu) print user, cpu[user], gpu[user] }' | sort)
	assert_equal "$(query '.tables.usage[] | "\(.user) \(.cpu_hours * 3600 | round) \(.gpu_hours * 3600 | round)"' report usage | sort)" "$expected"
	assert_equal "$(query '[.tables.sources[].added] | add' ingest)" 0
}
