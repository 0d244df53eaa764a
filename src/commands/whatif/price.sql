-- What a CPU and a GPU of one type cost an hour, on average over a span.
SELECT cpu_price($since::TIMESTAMP, $until::TIMESTAMP) AS cpu_hour,
       gpu_price($type::VARCHAR, $since::TIMESTAMP, $until::TIMESTAMP) AS gpu_hour;
