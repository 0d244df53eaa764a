#!/usr/bin/env bats
# Ingest from a real Slurm. The sample jobs are those of testbed/slurm-up.sh.
# shellcheck disable=SC2030,SC2031
load ../support/common
load ../support/cluster
load ../support/history

setup_file() { cluster_start slurm; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

ENDED="FROM runs WHERE end_time IS NOT NULL AND name NOT IN ('too-slow', 'never-ran') ORDER BY job_number, submit_time"

accounted_as() { [[ $(as_admin sacct -anXP -S now-1days --name "$1" -o State | sort -u) == "$2"* ]]; }

@test "the store has what sacct has, with the types that accounting does not track" {
	muster ingest
	assert_equal "$(rows "SELECT id, state, exit_code || ':' || exit_signal, elapsed_s $ENDED")" \
		"$(as_admin sacct -aDnXP -S now-1days --name finished,failed,signalled,requeued -o JobID,State,ExitCode,ElapsedRaw |
			grep -v 'RUNNING\|PENDING' | tr '|' , | paste -sd ' ')"
	assert_equal "$(rows "SELECT name, gpus, gpu_type, gpu_types[2].type FROM runs WHERE name IN ('failed', 'exclusive', 'untyped') ORDER BY name")" \
		'exclusive,4,v100, failed,1,v100, untyped,3,a100,v100'
	assert_equal "$(rows "SELECT len(steps), cpu_time_s > 0, cpu_source FROM runs WHERE name = 'finished'")" 3,true,sacct
	assert_equal "$(rows "SELECT count(*) FROM runs WHERE name = 'odd|name with spaces' || chr(10) || 'second line'")" 1
	assert_equal "$(rows 'SELECT count(*), sum(gpus) FROM node_shapes')" 8,24
	assert_has "$(muster whatif --cap qos=scavenger,gpus=4)" 'a cap of 4 GPUs (was 2) for each user of QoS scavenger'
}

@test "every form of dump gives what the live ingest gave" {
	local form sql="SELECT id, state, submit_time, elapsed_s, cpus, gpus, round(cpu_time_s, 2), len(steps) $ENDED" live
	local columns=JobID%20,JobName%20,State%20,Submit,Start,End,Elapsed,TotalCPU,MaxRSS,AllocTRES%90
	live=$(rows "$sql")
	for form in --json -P -p '-P --delimiter=,' '' -n; do
		as_user alice sh -c "sacct -aD -S now-1days --name finished,failed,signalled,requeued $form -o $columns >dump"
		assert_equal "$form $(rows "$sql" --db dump --fields "$columns")" "$form $live"
	done
	assert_equal "$(query '.tables.sources[0].added' ingest dump --fields "$columns")" 0
}

@test "a job that began before the window keeps its early steps" {
	local id end
	id=$(as_user alice sbatch --parsable -J staged -p cpu -t 5 -o /dev/null --wrap 'srun true; sleep 4; srun true')
	eventually 90 accounted_as staged COMPLETED
	end=$(as_admin env SLURM_TIME_FORMAT=%s sacct -nXP -j "$id" -o End)
	muster ingest --since "$((end - 1))" --store late
	assert_equal "$(rows "SELECT len(steps) FROM runs WHERE name = 'staged'" --store late)" "$(as_admin sacct -nP -j "$id" -o JobID | grep -c '\.')"
}

@test "jobs that ran or waited get their final record, and an array counts each task once" {
	as_admin scancel -n sweep
	as_admin scancel -n train
	eventually 60 accounted_as sweep CANCELLED
	eventually 60 accounted_as train CANCELLED
	muster ingest
	assert_equal "$(rows "SELECT count(*), any_value(state), any_value(elapsed_s) FROM runs WHERE name = 'train'")" \
		"1,CANCELLED,$(as_admin sacct -anXP -S now-1days --name train -o ElapsedRaw)"
	assert_equal "$(rows "SELECT count(start_time), sum(tasks) <= 10, bool_and(state = 'CANCELLED') FROM runs WHERE name = 'sweep'")" 2,true,true
	assert_equal "$(query '.tables.gaps' ingest --status)" '[]'
}

@test "a job's name never becomes a row, in the queue or in the store" {
	local id queue_row name
	queue_row=$(printf '%s\037' 999 999 N/A N/A mallory a normal gpu PENDING None 1 OK 1 1 1 '' cpu=1 N/A N/A N/A N/A 1 N/A N/A 5:00 1 '' '' '' '')
	for name in $'x\036\n'"${queue_row}y" $'x\037\n'"$(printf '%s\037' 999 999 c mallory a normal gpu COMPLETED 0:0 1 1 1 2 1 5 n1 '' cpu=1 cpu=1 '' '' '' '' '' '')y" \
		$'x\nJobID|User|NCPUS|Elapsed\n999|mallory|1|01:00:00\ny'; do
		id=$(as_user alice sbatch --parsable -J "$name" -p cpu -t 5 -o /dev/null --wrap 'sleep 300')
		assert_equal "$(query ".tables.jobs[] | select(.id == \"$id\" or .id == \"999\") | .name" jobs)" "$name"
	done
	has_record() { [[ $(as_admin sacct -nXP -j "$id" -o State) == RUNNING ]]; }
	eventually 60 has_record
	muster ingest --strict --store names
	assert_equal "$(rows "SELECT \"user\", count(*) FROM runs WHERE name LIKE 'x%' OR job_number = 999 GROUP BY ALL" --store names)" alice,3
}

@test "under slurmdbd's PrivateData a view is partial and says so, until a wider one fills it in" {
	local users='SELECT DISTINCT "user" FROM runs WHERE "user" < '"'c'"' ORDER BY 1'
	is_private() { [[ ! $(as_user bob sacct -anX -u alice -S now-1days) && $(as_user bob sacct -nX -S now-1days) ]]; }
	knows_use() { query '.tables.budgets[0].used != null' budget vision --config budget.yaml; }
	as_user bob sh -c 'echo "budgets: {vision: {gpu_hours: 10, from: 2d ago}}" >budget.yaml'
	echo PrivateData=jobs >>"$CLUSTER/etc/slurmdbd.conf"
	as_admin sacctmgr -i reconfigure
	eventually 60 is_private
	# A day later, so that the next ingest would not come back to these jobs by itself.
	MUSTER_NOW=$(date -ud tomorrow +%FT%TZ)
	export CLUSTER_USER=bob MUSTER_NOW
	assert_has "$(query .notes report usage)" 'only the jobs that bob may see'
	assert_equal "$(knows_use)" false
	muster ingest --since 3d
	assert_equal "$(knows_use)" false
	assert_equal "$(rows "$users")" bob
	assert_has "$(query .notes report usage)" 'only the jobs that bob may see'
	as_admin sacctmgr -i modify user bob set AdminLevel=Operator
	muster ingest
	assert_equal "$(rows "$users")" 'alice bob'
	assert_lacks "$(query .notes report usage)" partial
	assert_equal "$(knows_use)" true
}

accounting_sql() { as_admin mariadb --no-defaults -S "$CLUSTER/db/socket" slurm_acct_db -Ne "$1"; }

# sreport knows only whole hours that are over. So stretch_records SINCE SECONDS moves all that the
# cluster has done into that span, for slurmdbd to add up.
stretch_records() {
	local first now=$((EPOCHSECONDS + 1)) place
	first=$(accounting_sql 'SELECT min(time_start) FROM testbed_event_table')
	for place in job.time_{submit,eligible,start,end} {step,event,resv}.time_{start,end}; do
		echo "UPDATE testbed_${place%.*}_table SET ${place#*.} = $1 + (${place#*.} - $first) * $2 DIV $((now - first))
			WHERE ${place#*.} BETWEEN $first AND $now;"
	done >stretch.sql
	accounting_sql "$(<stretch.sql) UPDATE testbed_job_table SET timelimit = $2 DIV 60"
}

@test "utilization and usage have the figures of sreport, with a node drained for part of the day" {
	local since=$(((EPOCHSECONDS / 86400 - 2) * 86400)) until held down idle all
	until=$((since + 86400))
	local day=(--since "$since" --until "$until" --store stretched)
	gpu_seconds() { as_admin sreport -nP -t seconds -T gres/gpu cluster "$1" "start=uts$since" "end=uts$until" "format=$2"; }
	is_quiet() { [[ $(accounting_sql 'SELECT count(*) FROM testbed_job_table WHERE time_end = 0 AND time_start > 0') == 0 &&
		$(accounting_sql "SELECT count(*) FROM testbed_event_table WHERE time_end = 0 AND node_name = 'gpu05'") == 0 ]]; }
	as_admin scancel -t PENDING
	as_admin scancel -t RUNNING
	as_admin scontrol update NodeName=gpu05 State=RESUME
	eventually 60 is_quiet
	stretch_records "$since" $((16 * 3600))
	as_admin sacctmgr -i roll "uts$since" "uts$until"
	export CLUSTER_USER=bob
	muster ingest --since "$since" --store stretched

	IFS='|' read -r held down idle all < <(gpu_seconds utilization allocated,down,idle,reported)
	((held > 0 && down > 4 * 86400 && down < 8 * 86400)) || fail "sreport has $held held and $down down"
	assert_equal "$(query ".tables.totals[0] | [.held / $held, .down / $down, .idle / $idle, .capacity / $all] |
		map(. * 86400 * 1000 | round)" report utilization "${day[@]}")" '[1000,1000,1000,1000]'
	assert_equal "$(query '.tables.usage[] | select(.gpu_hours > 0) | "\(.account)|\(.user)|\(.gpu_hours * 3600 | round)"' \
		report usage --by account,user "${day[@]}" | sort)" \
		"$(gpu_seconds AccountUtilizationByUser account,login,used | grep -vE '\|\||\|0$' | sort)"
	assert_equal "science||$(query '.tables.totals[0].gpu_hours * 3600 | round' report usage -A science "${day[@]}")" \
		"$(gpu_seconds AccountUtilizationByUser account,login,used | grep '^science|')"
}
