#include "model/run.h"

#include "model/job.h"

#include <math.h>

void run_init(struct run *run)
{
    *run = (struct run){
        .job_number = UNKNOWN,
        .array_id = UNKNOWN,
        .array_task = UNKNOWN,
        .tasks = 1,
        .exit_code = UNKNOWN,
        .exit_signal = UNKNOWN,
        .submit_time = UNKNOWN,
        .eligible_time = UNKNOWN,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .elapsed_s = UNKNOWN,
        .time_limit_s = UNKNOWN,
        .req_nodes = UNKNOWN,
        .req_cpus = UNKNOWN,
        .req_mem_bytes = UNKNOWN,
        .req_gpus = UNKNOWN,
        .req_gpu_mem_bytes = UNKNOWN,
        .nodes = UNKNOWN,
        .cpus = UNKNOWN,
        .mem_bytes = UNKNOWN,
        .gpus = UNKNOWN,
        .mig_slices = UNKNOWN,
        .gpu_mem_bytes = UNKNOWN,
        .cpu_time_s = NAN,
        .mem_used_bytes = UNKNOWN,
        .gpu_util_pct = NAN,
        .gpu_peak_pct = NAN,
        .gpu_mem_used_bytes = UNKNOWN,
        .energy_j = NAN,
    };
}

int run_set_id(struct run *run, const char *id)
{
    const char *at = id;
    int64_t number;

    if (job_id_tasks(id, &run->tasks) < 0)
        return -1;
    run->id = id;
    if (digits_scan(&at, &number) == 0 && *at == '_') {
        run->array_id = number;
        integer_parse(at + 1, &run->array_task); /* a range has no single task */
    }
    return 0;
}

void run_set_gpus(struct arena *arena, struct run *run, int64_t total, gpu_set types)
{
    if (known(total))
        gpu_set_add(arena, &types, NULL, total - gpu_set_total(&types));
    if (!known(total) && !types.count)
        return;
    run->gpus = gpu_set_total(&types);
    run->gpu_type = types.count ? types.items[0].type : NULL;
    run->gpu_types = types.count > 1 ? types : (gpu_set){0};
    run->mig_slices = gpu_set_mig_slices(&types);
}
