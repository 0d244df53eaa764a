SELECT cpu_price($now, $now) AS cpu_hour, gpu_price($type, $now, $now) AS gpu_hour;
