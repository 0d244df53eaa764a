#include "model/run.h"

#include "base/text.h"
#include "model/gpu_catalogue.h"
#include "model/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static int64_t not_before(struct moments time, int64_t earliest)
{
    return time.early >= earliest ? time.early : time.late;
}

/* How far the time from START to END is from ELAPSED_S; less is worse, as suspension adds time. */
static int64_t misfit_s(int64_t start, int64_t end, int64_t elapsed_s)
{
    int64_t spare_s = end - start - known_or(elapsed_s, 0);

    return spare_s < 0 ? -2 * spare_s + (end < start ? DAY_S : 0) : spare_s;
}

void run_set_times(struct run *run, const struct run_times *times)
{
    int64_t first_start = not_before(times->start, times->submit.early);
    const int64_t starts[] = {first_start, times->start.late};
    const int64_t ends[] = {times->end.early, times->end.late};

    run->submit_time = times->submit.early;
    run->eligible_time = not_before(times->eligible, run->submit_time);
    run->start_time = first_start;
    run->end_time = not_before(times->end, known_or(first_start, run->submit_time));
    if (!known(run->start_time) || !known(run->end_time))
        return;
    for (size_t i = 0; known(run->elapsed_s) && i < 4; i++) {
        if (misfit_s(starts[i / 2], ends[i % 2], run->elapsed_s) <
            misfit_s(run->start_time, run->end_time, run->elapsed_s)) {
            run->start_time = starts[i / 2];
            run->end_time = ends[i % 2];
        }
    }
    if (!known(run->elapsed_s) && run->end_time >= run->start_time)
        run->elapsed_s = run->end_time - run->start_time;
}

static int64_t feature_gpu_mem_bytes(const char *feature)
{
    static const struct gpu_catalogue built_in;
    static const char *const size_prefixes[] = {"vram", "gpu_mem:", "gpumem"};
    const char *size, *model = text_after(feature, "gpu:");
    int64_t bytes;

    for (size_t i = 0; i < ARRAY_LEN(size_prefixes); i++) {
        if (strncasecmp(feature, size_prefixes[i], strlen(size_prefixes[i])) != 0)
            continue;
        size = feature + strlen(size_prefixes[i]);
        return bytes_parse(size + strspn(size, "_:-"), GIB, &bytes) == 0 ? bytes : UNKNOWN;
    }
    return model ? gpu_catalogue_mem_bytes(&built_in, model, NULL) : UNKNOWN;
}

void run_set_constraints(struct run *run, const char *constraints)
{
    static const char separators[] = "&|,[]()* '\"";
    char feature[64];

    run->constraints = constraints;
    for (const char *at = constraints; at && *(at += strspn(at, separators));) {
        size_t length = strcspn(at, separators);
        int64_t bytes;

        snprintf(feature, sizeof(feature), "%.*s", (int)length, at);
        bytes = feature_gpu_mem_bytes(feature);
        if (known(bytes) && bytes < known_or(run->req_gpu_mem_bytes, INT64_MAX))
            run->req_gpu_mem_bytes = bytes;
        at += length;
    }
}

void run_set_never_started(struct run *run)
{
    run->start_time = UNKNOWN;
    run->elapsed_s = run->nodes = run->cpus = run->mem_bytes = run->gpus = run->mig_slices = 0;
    run->node_list = run->gpu_type = NULL;
    run->gpu_types = (gpu_set){0};
}

bool run_has_ended(const struct run *run)
{
    return known(run->end_time) || text_equal(run->state, "REQUEUED") ||
           (run->state && job_state_phase(run->state) == JOB_ENDED);
}
