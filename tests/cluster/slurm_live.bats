#!/usr/bin/env bats
# who, jobs, nodes and usage on a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
load ../support/common
load ../support/cluster

setup_file() { cluster_start slurm; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }


runs() { [[ $(as_admin squeue -h -n "$1" -t RUNNING) ]]; }
has_left() { [[ ! $(as_admin squeue -h -n "$1") ]]; }

cancel() {
	as_admin scancel -n "$1"
	eventually 90 has_left "$1"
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
