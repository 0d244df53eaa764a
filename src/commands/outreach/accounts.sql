FROM account_waste WHERE account IS NOT NULL
ORDER BY account, contended_gpu_hours DESC NULLS LAST, wasted_gpu_hours DESC NULLS LAST, wasted_cpu_hours DESC NULLS LAST, "user";
