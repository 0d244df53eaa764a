#include "model/job.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

#define MOST_TASKS ((int64_t)1 << 32)

/* A COMPLETING job has given its resources back, though its nodes are still cleaning up. */
static const struct state {
    const char *word, *code;
    enum job_phase phase;
} states[] = {
    {"PENDING", "PD", JOB_WAITING},       {"RUNNING", "R", JOB_HOLDING},
    {"COMPLETED", "CD", JOB_ENDED},       {"FAILED", "F", JOB_ENDED},
    {"CANCELLED", "CA", JOB_ENDED},       {"TIMEOUT", "TO", JOB_ENDED},
    {"OUT_OF_MEMORY", "OOM", JOB_ENDED},  {"NODE_FAIL", "NF", JOB_ENDED},
    {"PREEMPTED", "PR", JOB_ENDED},       {"BOOT_FAIL", "BF", JOB_ENDED},
    {"DEADLINE", "DL", JOB_ENDED},        {"REVOKED", "RV", JOB_ENDED},
    {"COMPLETING", "CG", JOB_ENDED},      {"STAGE_OUT", "SO", JOB_ENDED},
    {"CONFIGURING", "CF", JOB_HOLDING},   {"SUSPENDED", "S", JOB_HOLDING},
    {"STOPPED", "ST", JOB_HOLDING},       {"SIGNALING", "SI", JOB_HOLDING},
    {"RESIZING", "RS", JOB_HOLDING},      {"REQUEUED", "RQ", JOB_WAITING},
    {"REQUEUE_HOLD", "RH", JOB_WAITING},  {"REQUEUE_FED", "RF", JOB_WAITING},
    {"RESV_DEL_HOLD", "RD", JOB_WAITING}, {"SPECIAL_EXIT", "SE", JOB_WAITING},
    {"EXPEDITING", "EX", JOB_WAITING},
};

void job_init(struct job *job)
{
    *job = (struct job){
        .tasks = 1,
        .nodes = UNKNOWN,
        .cpus = UNKNOWN,
        .processes = UNKNOWN,
        .mem_bytes = UNKNOWN,
        .gpus = UNKNOWN,
        .priority = UNKNOWN,
        .submit_time = UNKNOWN,
        .start_time = UNKNOWN,
        .end_time = UNKNOWN,
        .time_limit_s = UNKNOWN,
    };
}

enum job_phase job_state_phase(const char *state)
{
    for (size_t i = 0; i < ARRAY_LEN(states); i++) {
        if (text_equal(states[i].word, state))
            return states[i].phase;
    }
    return JOB_UNCLEAR;
}

void job_set_state(struct job *job, const char *state)
{
    job->state = state;
    job->phase = job_state_phase(state);
}

const char *job_state_word(const char *text)
{
    for (size_t i = 0; i < ARRAY_LEN(states); i++) {
        if (strcasecmp(states[i].word, text) == 0 || strcasecmp(states[i].code, text) == 0)
            return states[i].word;
    }
    return NULL;
}

text_list job_state_words(struct arena *arena)
{
    text_list words = {0};

    for (size_t i = 0; i < ARRAY_LEN(states); i++)
        *VECTOR_PUSH(arena, words) = states[i].word;
    return words;
}

struct reason job_reason(const struct job *job)
{
    struct reason reason =
        job->typed_reason ? *job->typed_reason : (struct reason){.cause = CAUSE_UNSTATED};

    if (!text_equal(job->state, "PENDING") &&
        text_in_list("REQUEUE_HOLD,RESV_DEL_HOLD,SPECIAL_EXIT", job->state))
        reason.cause = CAUSE_HELD;
    return reason;
}

void job_set_gpus(struct arena *arena, struct job *job, int64_t total, gpu_set types)
{
    job->gpu_types = types;
    if (known(total))
        gpu_set_add(arena, &job->gpu_types, NULL, total - gpu_set_total(&types));
    job->gpus = known(total) || types.count ? gpu_set_total(&job->gpu_types) : UNKNOWN;
}

int job_id_tasks(const char *id, int64_t *tasks)
{
    const char *at = strchr(id, '[');
    int64_t total = 0, throttle;

    if (!at) {
        *tasks = 1;
        return 0;
    }
    do {
        int64_t first, last, step = 1;

        at++;
        if (digits_scan(&at, &first) < 0)
            return -1;
        last = first;
        if (*at == '-' && (at++, digits_scan(&at, &last) < 0))
            return -1;
        if (*at == ':' && (at++, digits_scan(&at, &step) < 0))
            return -1;
        if (last < first || step < 1)
            return -1;
        total += (last - first) / step + 1;
    } while (*at == ',' && total <= MOST_TASKS);
    if (*at == '%' && (at++, digits_scan(&at, &throttle) < 0))
        return -1;
    if (!text_equal(at, "]") || total > MOST_TASKS)
        return -1;
    *tasks = total;
    return 0;
}

bool job_id_has_task(const char *id, int64_t task)
{
    const char *at = id ? strchr(id, '[') : NULL;

    while (at && (*at == '[' || *at == ',')) {
        int64_t first, last, step = 1;

        at++;
        if (digits_scan(&at, &first) < 0)
            return false;
        last = first;
        if (*at == '-' && (at++, digits_scan(&at, &last) < 0))
            return false;
        if (*at == ':' && (at++, digits_scan(&at, &step) < 0 || step == 0))
            return false;
        if (task >= first && task <= last && (task - first) % step == 0)
            return true;
    }
    return false;
}

const char *job_gpu_type(const struct job *job)
{
    return job->gpu_types.count == 1 ? job->gpu_types.items[0].type : NULL;
}
