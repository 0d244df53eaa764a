#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
# muster plot, on files in each of EAR's layouts and on a stand-in for eacct.
load ../support/common

setup() {
	isolate
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
}

ear() { "$MUSTER_PYTHON" -S "$ROOT/tests/support/ear_files.py" "$@"; }

FIGURES='def short: if type == "number" then . * 1e6 | round / 1e6 else . end;
	[.tables.jobs[] | [.job, .nodes, .seconds, .energy_kwh, .gflops, .mem_gbs, .intensity] | map(short)]'

# eacct_of RELEASE: answers from $HOME/JOB.apps and JOB.loops, in that release's manner.
eacct_of() {
	export EACCT_RELEASE=$1
	stand_in eacct <<-'END'
		[[ $1 == -j && $4 == -c && $# == 5 ]] || exit 9
		echo "$2 $3 $(stat -c %a "${5%/*}")" >>"$HOME/calls"
		kind=apps nothing='No jobs found.'
		[[ $3 == -r ]] && kind=loops nothing='No loops retrieved'
		[[ $2 != 666 ]] || { echo "cannot reach the database" >&2 && exit 1; }
		if [[ ! -f $HOME/${2%.*}.$kind ]]; then
			[[ $EACCT_RELEASE < 5.1 ]] && echo "$nothing" && exit 0
			echo "$nothing" >&2 && exit 1
		fi
		first=1
		[[ -e $5 || $kind$EACCT_RELEASE == loops@(5.2|6.2) ]] && first=2
		tail -n "+$first" "$HOME/${2%.*}.$kind" >>"$5"
	END
}

@test "eacct of every release gives the same figures, and leaves nothing behind" {
	for release in 4.0 4.3 5.0 5.1 5.2 6.2; do
		eacct_of $release
		ear apps $release 7 --nodes 2 >"$HOME/7.apps"
		ear loops $release 7 --nodes 2 >"$HOME/7.loops"
		assert_equal "$release $(query "($FIGURES), [.charts[].name], .charts[-1].series[0].points[-1]" plot -j 7)" \
			"$release "'[["7.0",2,1000,0.2,150,50,3]]
["energy","roofline","CPI","MEM_GBS","GFLOPS"]
{"x":'"$([[ $release == 4.0 ]] && echo 11 || echo 100)"',"y":150,"low":100,"high":200}'
		assert_fails 1 "EAR has no job 8" plot -j 8
		assert_has "$stderr" "--ear=on"
	done
	assert_equal "$(sort -u "$HOME/calls" | tr '\n' ,)" "7 -l 700,7 -r 700,8 -l 700,8 -r 700,"
	assert_equal "$(find . "$TMPDIR" -mindepth 1)" ""
}

@test "a bare job means the step that has metrics, and one job without data hides no other" {
	eacct_of 5.1
	{ ear apps 5.1 7.0 --off && ear apps 5.1 7.1 && ear apps 5.1 7.4294967291 --off --seconds 2000; } >"$HOME/7.apps"
	run --separate-stderr eacctview -j 8 7 7.sb 666 --json
	assert_equal "$status $(jq -c "$FIGURES" <<<"$output")" '1 [["7.1",1,1000,0.1,100,50,2],["7.sb",1,2000,0.2,null,null,null]]'
	assert_has "$stderr" "This is step 7.1, as step 0 has no metrics"
	assert_has "$stderr" "EAR has no job 8"
	assert_has "$stderr" "The energy of 7.sb is the batch script's"
	assert_lacks "$stderr" "not enabled"
	assert_has "$stderr" "cannot reach the database"
	assert_has "$stderr" "EARL_REPORT_LOOPS=1"
	assert_fails 1 "there is no job 7.5 among 7.0, 7.1, 7.sb" plot -j 7.5
}

@test "a job without EAR's library has its energy, and the lines that turn it on" {
	ear apps 5.2 7 --off >off.csv
	run --separate-stderr muster plot -c off.csv --json
	assert_equal "$(jq -c "$FIGURES" <<<"$output")" '[["7.0",1,1000,0.1,null,null,null]]'
	assert_has "$stderr" "'#SBATCH --ear=on' and '#SBATCH --ear-policy=monitoring'"
}

@test "loops alone give figures, whatever their order, and rows that are there twice count once" {
	ear loops 5.1 7 --nodes 2 >loops.csv
	{ head -1 loops.csv && tail -n +2 loops.csv | tac && cat loops.csv; } >twice.csv
	ear apps 5.1 7 --nodes 2 >apps.csv
	assert_equal "$(query "$FIGURES" plot -c twice.csv)" '[["7.0",2,100,0.02,150,50,3]]'
	assert_equal "$(query "$FIGURES" plot -c apps.csv apps.csv)" '[["7.0",2,1000,0.2,150,50,3]]'
	{ cat apps.csv && tail -n +2 loops.csv | cut -d';' -f1-102; } >joined.csv
	assert_equal "$(query '[.tables.jobs[0].source, .charts[-1].name]' plot -c joined.csv)" '["averages","GFLOPS"]'
}

@test "files that a spreadsheet saved read the same" {
	ear apps 5.1 7 --nodes 2 >apps.csv
	{ printf '\xef\xbb\xbf' && sed 's/;/,/g; s/$/,,\r/' apps.csv; } >commas.csv
	{ echo "My job" && sed 's/\./,/g' apps.csv && echo ';;;'; } >german.csv
	sed 's/;/"\t"/g; s/.*/"&"/' apps.csv | iconv -f UTF-8 -t UTF-16 | gzip >wide.csv
	{ cat apps.csv && tail -1 apps.csv | sed 's/^cn2;7;/Total;14;/'; } >total.csv
	for file in commas german wide total; do
		assert_equal "$(query "$FIGURES" plot -c $file.csv)" '[["7.0",2,1000,0.2,150,50,3]]'
	done
}

@test "rows that do not match their header are reported, not misread" {
	{ ear apps 5.1 7 && ear apps 5.1 8 --name 'a;b' | tail -1; } >shifted.csv
	run --separate-stderr muster plot -c shifted.csv --format csv --columns job
	assert_equal "$output" $'job\r\n7.0\r'
	assert_has "$stderr" "1 row could not be read and is left out: line 3 has 102 fields where the header has 101"
	ear apps 5.1 7 | sed 's/;360.000000;/;much;/' >word.csv
	assert_fails 1 "word.csv: no row can be read: line 2 has 'much' for DC_NODE_POWER_W" plot -c word.csv
	ear apps 4.0 7 | sed '1s/GBS;IO_MBS;P.MPI/IO_MBS;P.MPI;GBS/' >order.csv
	assert_fails 1 "header does not match its rows" plot -c order.csv
	echo "hello" >other.csv
	assert_fails 1 "other.csv: it is not a CSV file from EAR" plot -c other.csv
}

@test "GPU jobs show their GPU work, also where old releases have fewer GPUs than their header" {
	ear apps 5.2 7 --gpus 4 >apps.csv
	ear loops 5.2 7 --gpus 4 >loops.csv
	assert_equal "$(query '(.tables.jobs[0] | [.gpus, .idle_gpus, .gpu_util_pct, .gpu_power_w, .gpu_gflops]),
		[.charts[2:][].name], .sections[0].blocks[1].bullet' plot -c apps.csv loops.csv)" '[4,3,20,450,9000]
["GPU_UTIL_PERC","GPU_POWER_W","GPU_GFLOPS"]
7.0 worked on its GPUs: 9,000 GFLOPS a node, 20% busy on average, drawing 450 W. 3 of 4 GPUs sat idle.'
	ear apps 4.0 7 --gpus 2 | sed -E '2s/(;[^;]*){5}$//' >old.csv
	assert_equal "$(query '[.tables.gpus[] | [.gpu, .util_pct, .power_w]]' plot -c old.csv)" '[[0,80,300]]'
}

@test "the verdict names the bound, the imbalance and the differences" {
	ear apps 5.1 7 --nodes 2 --host tcn >7.csv
	ear apps 5.1 8 --gflops 2000 --seconds 500 --host tcn >8.csv
	run --separate-stderr muster plot -c 7.csv 8.csv
	# 409.6 GB/s at 3 FLOP/B allow 1,228.8 GFLOPS; at 40 FLOP/B the peak of 5,324.8 is lower.
	assert_has "$output" "7.0 is memory-bound: 12% of the 1,229 GFLOPS"
	assert_has "$output" "tcn1 is 50% below tcn2"
	assert_has "$output" "8.0 is compute-bound: 38% of the 5,325 GFLOPS"
	assert_has "$output" "8.0 against 7.0: time -50.0%, energy -75.0%, energy-delay product -87.5%"
	assert_has "$stderr" "AMD Rome 7H12 (2x) is assumed"
	assert_equal "$(query '[.tables.jobs[].job]' plot -c 7.csv 8.csv -j 8)" '["8.0"]'
}

@test "architectures come from the built-in four, the configuration, a file or a name" {
	assert_equal "$(query '[.tables.architectures[] | .dp_gflops, .mem_gbs | . * 10 | round]' plot --list-architectures)" \
		'[53248,4096,73728,9216,55296,4096,27648,9216]'
	ear apps 5.1 7 >7.csv
	ear apps 5.1 8 --host gcn8 >8.csv
	local chosen='[.tables.jobs[].architecture]'
	assert_equal "$(query "$chosen, [.charts[].name]" plot -c 7.csv 8.csv)" '[null,"AMD EPYC 9334 32-Core Processor (2x)"]
["energy","roofline","roofline_2"]'
	assert_equal "$(query "$chosen" plot -c 7.csv --arch genoa)" '["AMD Genoa 9654 (2x)"]'
	printf 'NAME;NCORES;CPU_FREQ_GHZ;NDPS;N_MEM_CHANNELS;MEM_FREQ_MHZ;MAX_POWER_W\nMine;10;2;8;5;2500;90\n' >arch.csv
	assert_equal "$(query '.tables.jobs[0] | [.architecture, .bound, .attainable_pct]' plot -c 7.csv --arch-file arch.csv)" \
		'["Mine","compute",62.5]'
	echo "architectures: [{name: Ours, hosts: 'cn[1-4],gcn*', cores: 8, ghz: 2, flops_per_cycle: 4, mem_channels: 2, mem_mts: 3200}]" >config.yaml
	assert_equal "$(query "$chosen" plot -c 7.csv 8.csv --config config.yaml)" '["Ours","Ours"]'
	sed -i 's/;10;/;0;/' arch.csv
	assert_fails 1 "arch.csv: line 2: NCORES must be from 1 to 100000, not '0'" plot -c 7.csv --arch-file arch.csv
	assert_fails 2 "could be any of" plot -c 7.csv --arch amd
}

@test "metrics go by any release's names, frequencies are in GHz, and spikes survive" {
	ear loops 5.1 7 --nodes 2 --samples 3000 --spike 1777 >loops.csv
	assert_equal "$(query '[.charts[2:][] | [.y.unit, (.series[0].points | length < 1500, (map(.high) | max))]]' \
		plot -c loops.csv --time-metrics avg.cpufreq CPU-GFLOPS)" '[["GHz",true,2.4],["GFLOPS",true,5000]]'
	assert_equal "$(query '[.charts[-1].series[] | [.name, (.points | map(.y) | max)]], .charts[1].name' \
		plot -c loops.csv --per-node --xvy-metrics CPI OI)" '[["cn1",5000],["cn2",200]]
xvy'
	assert_equal "$(query '[.tables.metrics[].metric] | [index("CPI", "TEMP0", "IO_MBS", "GPU_POWER_W") != null]' \
		plot -c loops.csv --list-metrics)" '[true,true,false,false]'
	assert_fails 2 "unknown metric 'GFLOP'; did you mean 'GFLOPS'?" plot -c loops.csv --time-metrics gflop
	assert_fails 2 "takes two metrics" plot -c loops.csv --xvy-metrics CPI
}

@test "wrong usage and a missing eacct say what to do" {
	assert_fails 2 "name a job with -j" plot
	assert_fails 2 "'7;x' is not a job's own number" plot -j '7;x'
	run --separate-stderr env PATH="$MUSTER_BUILD" muster plot -j 7
	assert_equal "$status" 1
	assert_has "$stderr" "eacct is not on PATH"
}

@test "the demo's picture fits the terminal, and every format has the same content" {
	for size in 80x24 200x50; do
		COLUMNS=${size%x*} LINES=${size#*x} muster plot --demo --ascii >screen
		# The picture and the verdicts after it leave a line each for the note and the prompt.
		(($(wc -L <screen) <= ${size%x*} && $(sed -n '/^Energy/,$p' screen | wc -l) <= ${size#*x} - 2))
		assert_has "$(grep '^Energy' screen)" CPI
		assert_has "$(tail -4 screen)" memory-bound
	done
	(($(COLUMNS=80 LINES=24 muster plot --demo -j 900001 | wc -l) <= 22))
	ear apps 5.1 7 --host tcn >apps.csv
	assert_has "$(COLUMNS=80 LINES=24 muster plot -c apps.csv | grep '^Energy')" Roofline
	for ending in html svg md; do
		muster plot --demo -o "plot.$ending"
		for part in 900002.0 memory-bound "1 of 4 GPUs sat idle" Roofline GPU_UTIL_PERC; do
			assert_has "$(<"plot.$ending")" "$part"
		done
	done
	assert_equal "$(grep '^## ' plot.md | tr -d '#\n')" " Jobs GPUs Charts Notes"
}

@test "real files give the figures that were worked out from them, or name their fault" {
	need_public_samples
	cd "$PUBLIC_SAMPLES/ear"
	while read -r file id expected; do
		assert_equal "$file $(query ".tables.jobs[0] | [[.intensity, .gflops, .energy_kwh, .seconds], [$expected]] |
			transpose | all(.[0] == .[1] or (.[0] / .[1] - 1 | fabs) < 0.001)" plot -c "$file" -j "$id")" "$file true"
	done <<-END
		v5.1_apps_cpu_dgemm.csv 25335297 21.9036,639.589,0.030570,322.83
		v5.1_apps_cpu_dgemm.csv 25335297.4294967291 null,null,0.030681,327
		v5.1_loops_cpu_dgemm.csv 25335297.1 21.7343,639.826,0.028883,305
		v5.1_apps_cpu_naslu_2node.csv 13269820.1 0.588798,293.657,0.058932,133.12
		v4.0_apps_cpu_vasp_2node.csv 1218623 1.34456,99.080,0.589591,2078.71
		v5.1_apps_gpu_dcgmi.csv 69478 0.0302179,0.007779,0.139665,259.46
	END
	assert_equal "$(query '[.tables.jobs[] | [.job, .nodes]]' plot -c v4.0_loops_* v5.1_loops_gpu*)" '[["69478.0",1],["181386.0",2]]'
	assert_fails 1 "header does not match its rows" plot -c v4.0_apps_cpu_bqcd_badheader.csv
	assert_fails 1 "eacct's summary table" plot -c v4.0_summary_comma.csv
}
