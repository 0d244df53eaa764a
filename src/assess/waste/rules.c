#include "assess/sizing.h"
#include "assess/waste/rule.h"

#define FLOOR(name, value)  \
    {                       \
        name, (value), true \
    }
#define LIMIT(name, value)   \
    {                        \
        name, (value), false \
    }

const struct rule built_in_rules[] = {
    {
        .name = "never-used-gpu",
        .test = test_never_used_gpu,
        .wastes_gpus = true,
        .gpu_use_clears = true,
        .spares_sql_path = "assess/waste/spares/never-used-gpu.sql",
        .title = "GPUs that were not used",
        .summary =
            "More than {jobs_above} completed or timed-out jobs, and more than "
            "{gpu_hours_above} GPU hours, never touched a GPU; and no job in the history did.",
        .evidence = "never touched a GPU",
        .advice = "If the work does not need a GPU, it will usually start sooner without one. If "
                  "it should use one, check that your software was built for GPUs and sees the "
                  "device.",
        .setting = SETTING_GPUS,
        .explains = "oversized-gpu,low-gpu-utilization,low-gpu-memory",
        .needs = NEED_GPU_USE,
        .thresholds = {FLOOR("jobs_above", 3), FLOOR("gpu_hours_above", 4)},
    },
    {
        .name = "idle-interactive",
        .test = test_idle_interactive,
        .wastes_gpus = true,
        .title = "Interactive sessions that stood idle",
        .summary = "An interactive job kept fewer than {busy_cores} cores busy, and any GPU that "
                   "it held under {gpu_pct}% busy.",
        .evidence = "stood idle for {} hours",
        .advice = "Please end a session when you step away, or give it a short time limit so that "
                  "it ends by itself. Long computations do better as batch jobs.",
        .setting = SETTING_TIME,
        .explains = "oversized-gpu,low-gpu-utilization,low-gpu-memory,cores-per-gpu",
        .needs = NEED_JOB_KIND | NEED_ANY_USE,
        .thresholds = {LIMIT("gpu_pct", IDLE_SESSION_GPU_PCT),
                       LIMIT("busy_cores", IDLE_SESSION_CORES), LIMIT("min_minutes", 120),
                       FLOOR("min_wasted_gpu_hours", 8), FLOOR("min_wasted_cpu_hours", 100)},
    },
    {
        .name = "unused-nodes",
        .test = test_unused_nodes,
        .wastes_gpus = true,
        .title = "Nodes that were left unused",
        .summary = "Some nodes of a job kept fewer than {busy_cores} cores busy while others "
                   "worked.",
        .evidence = "left {} of their nodes unused",
        .advice = "A program runs on several nodes only if it is written for that, as with MPI, "
                  "and is started on all of them.",
        .setting = SETTING_NODES,
        .explains = "idle-gpus,low-cpu-efficiency,gpu-fragmentation,cpu-fragmentation",
        .needs = NEED_EACH_NODE,
        .thresholds = {LIMIT("busy_cores", 0.01), LIMIT("min_minutes", 60),
                       FLOOR("min_wasted_gpu_hours", 8), FLOOR("min_wasted_cpu_hours", 100)},
    },
    {
        .name = "idle-gpus",
        .test = test_idle_gpus,
        .wastes_gpus = true,
        .title = "Idle GPUs in jobs with several",
        .summary = "Some GPUs of a job were under {gpu_pct}% busy while others worked.",
        .evidence = "left {} of their GPUs idle",
        .advice = "Most programs use one GPU unless they are told to use more. Either start yours "
                  "in its multi-GPU mode, or ask for fewer.",
        .setting = SETTING_GPUS,
        .explains = "oversized-gpu,low-gpu-utilization,low-gpu-memory",
        .needs = NEED_EACH_GPU,
        .thresholds = {LIMIT("gpu_pct", IDLE_GPU_PCT), LIMIT("min_minutes", 30),
                       FLOOR("min_wasted_gpu_hours", 8)},
    },
    {
        .name = "oversized-gpu",
        .test = test_oversized_gpu,
        .wastes_gpus = true,
        .title = "A larger GPU than needed",
        .summary = "A job on GPUs of {gpu_gib} GiB or more used under {used_gib} GiB of each and "
                   "kept them under {gpu_pct}% busy, and the cluster has one of half the size or "
                   "less that would do.",
        .evidence = "needed only {} GiB of a large GPU",
        .advice = "A smaller GPU should run this work about as fast, and often has a shorter "
                  "queue.",
        .setting = SETTING_GPU_TYPE,
        .explains = "low-gpu-utilization,low-gpu-memory",
        .needs = NEED_GPU_MEMORY | NEED_GPU_SIZE | NEED_GPU_UTILIZATION,
        .thresholds = {LIMIT("gpu_gib", 40), LIMIT("used_gib", 10), LIMIT("gpu_pct", 20),
                       LIMIT("min_minutes", 60), FLOOR("min_gpu_hours", 24)},
    },
    {
        .name = "low-gpu-utilization",
        .test = test_low_gpu_utilization,
        .wastes_gpus = true,
        .title = "GPUs that were mostly waiting",
        .summary = "A job kept its GPUs under {gpu_pct}% busy, and used under {gpu_mem_pct}% of "
                   "their memory.",
        .evidence = "kept their GPUs {}% busy",
        .advice = "A GPU that waits is often waiting for data: more loader processes, larger "
                  "batches or local storage may speed the work up. Otherwise a smaller GPU may "
                  "do.",
        .setting = SETTING_GPU_TYPE,
        .explains = "low-gpu-memory",
        .needs = NEED_GPU_UTILIZATION | NEED_GPU_MEMORY,
        .thresholds = {LIMIT("gpu_pct", 25), LIMIT("gpu_mem_pct", 70), LIMIT("min_minutes", 30),
                       FLOOR("min_wasted_gpu_hours", 24)},
    },
    {
        .name = "low-gpu-memory",
        .test = test_low_gpu_memory,
        .wastes_gpus = true,
        .title = "GPU memory that was mostly empty",
        .summary = "At least {min_wasted_jobs} jobs, neither cancelled nor failed, used under "
                   "{memory_threshold}% of their GPUs' memory, and left at least {min_wasted_gb} "
                   "GiB unused in all.",
        .evidence = "used {}% of their GPU memory",
        .advice = "If the cluster has a GPU with less memory that holds this work, its queue is "
                  "often shorter. Larger batches may also put the memory to use.",
        .setting = SETTING_GPU_TYPE,
        .needs = NEED_GPU_MEMORY | NEED_GPU_SIZE,
        .thresholds = {LIMIT("memory_threshold", 10), FLOOR("min_wasted_jobs", 3),
                       FLOOR("min_wasted_gb", 4)},
    },
    {
        .name = "cores-per-gpu",
        .test = test_cores_per_gpu,
        .title = "Many cores for each GPU",
        .summary = "A job held over {times_share} times a GPU's share of its node's cores "
                   "({share_cores} where nodes are not recorded), and kept them under {cpu_pct}% "
                   "busy.",
        .evidence = "held {} cores for each GPU",
        .advice = "When a node's cores are taken, its other GPUs cannot be used by anyone.",
        .setting = SETTING_CORES,
        .needs = NEED_CPU_TIME,
        .thresholds = {LIMIT("times_share", 1.5), LIMIT("share_cores", 12), LIMIT("cpu_pct", 50),
                       LIMIT("min_minutes", 60), FLOOR("min_gpu_hours", 8)},
    },
    {
        .name = "memory-per-gpu",
        .test = test_memory_per_gpu,
        .title = "Much memory for each GPU",
        .summary = "A job held over {times_share} times a GPU's share of its node's memory "
                   "({share_gib} GiB where nodes are not recorded), and used under {mem_pct}% of "
                   "it.",
        .evidence = "held {} GiB of memory for each GPU",
        .advice = "When a node's memory is taken, its other GPUs cannot be used by anyone.",
        .setting = SETTING_MEMORY,
        .explains = "excess-memory",
        .needs = NEED_MEMORY,
        .thresholds = {LIMIT("times_share", 1.5), LIMIT("share_gib", 160), LIMIT("mem_pct", 50),
                       LIMIT("min_minutes", 60), FLOOR("min_gpu_hours", 8)},
    },
    {
        .name = "gpu-fragmentation",
        .test = test_gpu_fragmentation,
        .title = "GPU jobs spread over many nodes",
        .summary = "A job's GPUs would have fitted on fewer nodes.",
        .evidence = "held {} GPUs on each of several nodes",
        .advice = "GPUs in one node exchange data faster, and whole nodes stay free for the jobs "
                  "that need them.",
        .setting = SETTING_NODES,
        .needs = NEED_ALLOCATION,
        .thresholds = {LIMIT("node_gpus", 0), LIMIT("min_minutes", 60), FLOOR("min_gpu_hours", 8)},
    },
    {
        .name = "cpu-fragmentation",
        .test = test_cpu_fragmentation,
        .title = "CPU jobs spread over many nodes",
        .summary = "A job held under {node_pct}% of each node's cores, and its cores and memory "
                   "would have fitted on fewer nodes.",
        .evidence = "held {} cores on each of several nodes",
        .advice = "Processes on one node exchange data faster, and whole nodes stay free for the "
                  "jobs that need them.",
        .setting = SETTING_NODES,
        .needs = NEED_ALLOCATION | NEED_MEMORY,
        .thresholds = {LIMIT("node_pct", 50), LIMIT("node_cores", 0), LIMIT("min_minutes", 120),
                       FLOOR("min_cpu_hours", 100)},
    },
    {
        .name = "serial-code",
        .test = test_serial_code,
        .title = "One busy core among several",
        .summary = "A job with several cores on one node kept between {busy_cores_above} and "
                   "{busy_cores} of them busy.",
        .evidence = "kept one of {} cores busy",
        .advice = "The program seems to run on one core, so more cores do not make it faster. If "
                  "it can use threads, it may have to be told how many.",
        .setting = SETTING_CORES,
        .explains = "low-cpu-efficiency",
        .needs = NEED_CPU_TIME,
        .thresholds = {LIMIT("busy_cores_above", 0.85), LIMIT("busy_cores", SERIAL_CORES),
                       LIMIT("min_minutes", 60), FLOOR("min_wasted_cpu_hours", 100)},
    },
    {
        .name = "low-cpu-efficiency",
        .test = test_low_cpu_efficiency,
        .title = "Cores that were mostly waiting",
        .summary = "A batch job with several cores and no GPU kept them under {cpu_pct}% busy.",
        .evidence = "kept their cores {}% busy",
        .advice = "Fewer cores may run this work about as fast, and the jobs would start sooner. "
                  "With MPI, lower the number of tasks instead.",
        .setting = SETTING_CORES,
        .needs = NEED_CPU_TIME,
        .thresholds = {LIMIT("cpu_pct", 50), LIMIT("min_minutes", 30),
                       FLOOR("min_wasted_cpu_hours", 500)},
    },
    {
        .name = "excess-memory",
        .test = test_excess_memory,
        .spares_sql_path = "assess/waste/spares/excess-memory.sql",
        .title = "More memory than needed",
        .summary = "A job left {unused_gib} GiB or more unused, and none of its owner's jobs of "
                   "that size used {mem_pct}% of it.",
        .evidence = "used {}% of their memory",
        .advice = "Jobs that ask for less memory start sooner, and leave room for others on the "
                  "node.",
        .setting = SETTING_MEMORY,
        .needs = NEED_MEMORY,
        .thresholds = {LIMIT("mem_pct", 35), LIMIT("unused_gib", 32), LIMIT("min_minutes", 30),
                       FLOOR("min_wasted_gib_hours", 5000)},
    },
    {
        .name = "excess-time-limit",
        .test = test_excess_time_limit,
        .spares_sql_path = "assess/waste/spares/excess-time-limit.sql",
        .title = "A longer time limit than needed",
        .summary = "A batch job completed {unused_hours} hours or more before its limit, and none "
                   "of its owner's jobs with that limit used {time_pct}% of it.",
        .evidence = "used {}% of their time limit",
        .advice = "Jobs with a shorter limit fit into gaps in the schedule, and so start sooner.",
        .setting = SETTING_TIME,
        .needs = NEED_TIME_LIMIT,
        .thresholds = {LIMIT("time_pct", 20), LIMIT("unused_hours", 8), FLOOR("min_jobs", 5),
                       FLOOR("min_gpu_hours", 8), FLOOR("min_cpu_hours", 100)},
    },
    {0},
};
