CREATE TABLE replayed_mails ("user" VARCHAR, time TIMESTAMP, rules VARCHAR);
CREATE TABLE replayed_runs ("user" VARCHAR, job BIGINT, start_time TIMESTAMP,
                            wasted_gpu_hours DOUBLE, contended_gpu_hours DOUBLE, wasted_cpu_hours DOUBLE);
