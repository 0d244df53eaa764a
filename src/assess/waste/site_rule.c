#include "assess/waste/site_rule.h"

#include "base/text.h"
#include "query/confine.h"

#include <math.h>

struct named_job {
    const char *id, *user, *cluster;
    int64_t start_time;
    double wasted_gpu_hours, wasted_cpu_hours;
    const struct named_job *namesake; /* an earlier row with the same id */
};

static const struct field named_job_fields[] = {FIELD(named_job, id, TEXT),
                                                FIELD(named_job, user, TEXT),
                                                FIELD(named_job, cluster, TEXT),
                                                FIELD(named_job, start_time, TIME),
                                                FIELD(named_job, wasted_gpu_hours, REAL),
                                                FIELD(named_job, wasted_cpu_hours, REAL)};
static const struct record_type named_job_type = RECORD_TYPE(named_job);

struct reading {
    struct arena *arena;
    struct map *jobs;
};

static int keep_job(void *context, const void *record, struct error *err)
{
    const struct reading *reading = context;
    struct named_job *job = record_copy(reading->arena, &named_job_type, record);
    void **place = map_place(reading->arena, reading->jobs, job->id);

    (void)err;
    job->namesake = *place;
    *place = job;
    return 0;
}

int site_rule_run(struct arena *arena, struct history *history, const char *sql, struct map *jobs,
                  struct error *err)
{
    struct table *table;

    if (confine_check_select(history, sql, err) < 0) {
        err->wrong_usage = false;
        return -1;
    }
    if (confine_to_history(history, err) < 0 ||
        history_table(history, "assess/waste/site_rule.sql", BINDINGS(BIND_TEXT("sql", sql)),
                      &table, err) < 0)
        return -1;
    if (table_integer(table, 0, "named") < 2)
        return error_set(err, "its SELECT must give the columns id and user");
    return history_unload(history, "assess/waste/site_rows.sql", NULL, &named_job_type, keep_job,
                          &(struct reading){arena, jobs}, err);
}

/* Ids come round again, so all that a row gave must agree. */
bool site_rule_flags(const struct map *jobs, const struct run *run, struct hit *hit)
{
    bool is_named = false;

    hit->wasted_gpu_hours = hit->wasted_cpu_hours = hit->wasted_gib_hours = NAN;
    for (const struct named_job *job = map_get(jobs, run->id); job; job = job->namesake) {
        if (!text_equal(job->user, run->user) ||
            (job->cluster && run->cluster && !text_equal(job->cluster, run->cluster)) ||
            (known(job->start_time) && known(run->start_time) &&
             job->start_time != run->start_time))
            continue;
        is_named = true;
        hit->wasted_gpu_hours = fmax(hit->wasted_gpu_hours, job->wasted_gpu_hours);
        hit->wasted_cpu_hours = fmax(hit->wasted_cpu_hours, job->wasted_cpu_hours);
    }
    return is_named;
}
