-- Writes one month anew, from month_records and what is incoming, and gives its extent.
INSERT INTO month_records
SELECT *, true FROM incoming WHERE store_month(submit_time, start_time) = $month;

COPY (FROM best_records('month_records') ORDER BY submit_time, job_number)
TO $path (FORMAT parquet, COMPRESSION zstd);

SELECT count(*) AS runs,
       min(least(submit_time, run_from(submit_time, start_time, end_time, elapsed_s))) AS first_time,
       max(run_to(submit_time, start_time, end_time, elapsed_s)) AS last_time
FROM read_parquet($path);
