#!/usr/bin/env bats
# Real Spark reads a store's runs/ as it is. It is too large for CI: `make test-spark` fetches it.
load ../support/common

setup() { isolate; }

@test "Spark reads every column, and the manual's lines give our totals" {
	# Enough jobs for every encoding that the files use; the fixture adds mixed states and an older format.
	"$ROOT/bench/sacct-history" 40000 >jobs.psv
	cp -r "$FIXTURES/history/store-v1" store
	muster ingest jobs.psv --store store
	{
		sed -n "/^from pyspark/,/gpu_hours/p" "$ROOT/docs/store.md" | sed "s|/srv/muster|$PWD/store|"
		cat <<-'PYTHON'
			runs.write.format("noop").mode("overwrite").save()
			last = runs.agg(F.max("end_time").cast("string"), F.sum("cpu_time_s"), F.sum(F.size(F.coalesce("steps", F.array())))).first()
			open("spark.json", "w").write(__import__("json").dumps({"hours": [row.asDict() for row in hours.collect()], "last": last}))
		PYTHON
	} >totals.py
	JAVA_HOME=$SPARK_ENV/lib/jvm PATH=$SPARK_ENV/bin:$PATH SPARK_LOCAL_IP=127.0.0.1 TZ=Asia/Tokyo python totals.py

	local rounded='map([.account, (.cpu_hours, .gpu_hours | . * 3600 | round)]) | sort'
	[[ $(jq '.hours | length' spark.json) -gt 3 ]]
	assert_equal "$(jq -c ".hours | $rounded" spark.json)" "$(query ".tables.usage | $rounded" report usage --by account --all --store store)"
	assert_equal "$(jq -c '.last | .[1] |= round' spark.json)" "$(query '.tables.result[0] | [.last, (.cpu_s | round), .steps]' \
		sql 'SELECT max(end_time)::VARCHAR AS last, sum(cpu_time_s) AS cpu_s, sum(len(steps)) AS steps FROM jobs' --store store)"
}
