/* What the history says about waits. It is only asked if there is one: never the scheduler. */
#include "base/text.h"
#include "commands/why/inquiry.h"
#include "request/history_source.h"

#include <strings.h>

enum { DAYS_BACK = 30, USE_DAYS_BACK = 14, LEAST_JOBS = 3 };

static int read_waits(struct inquiry *inquiry, struct table **table, struct error *err)
{
    struct request *request = inquiry->request;
    const int64_t now = inquiry->snapshot->time;
    struct store store = {.exists = args_given(&request->args, "db")};
    struct history *history;

    if (!store.exists && request_store(request, &store, err) < 0)
        return -1;
    if (!store.exists) {
        document_note(inquiry->doc,
                      "Past waits need a history that you may read; 'muster ingest' keeps one.");
        return 0;
    }
    if (request_history_of(request, NULL, (struct window){now - DAYS_BACK * DAY_S, now + 1},
                           &(struct filter){0}, &history, err) < 0)
        return -1;
    return history_table(history, "commands/why/past_waits.sql",
                         BINDINGS(BIND_TEXT("cluster", inquiry->snapshot->cluster),
                                  BIND_INTEGER("least_jobs", LEAST_JOBS)),
                         table, err);
}

static bool is_shape_of(struct arena *arena, const struct table *waits, size_t row,
                        const struct job *job)
{
    const char *type = gpu_set_label(arena, &job->gpu_types),
               *past_type = table_text(waits, row, "gpu_type");
    const char *partition = table_text(waits, row, "partition");

    if (table_integer(waits, row, "gpus") != job->gpus ||
        !text_equal(table_text(waits, row, "qos"), job->qos) ||
        (job->partition ? !text_in_list(job->partition, partition) : partition != NULL))
        return false;
    return type ? past_type && strcasecmp(type, past_type) == 0
                : table_integer(waits, row, "any_type") == 1;
}

struct past_wait past_wait_of(struct inquiry *inquiry, const struct job *job)
{
    struct past_wait wait = {0, UNKNOWN};
    const struct table *waits = inquiry->past_waits;

    /* The waits for any GPU say nothing of those for a large one. */
    if (inquiry->floor_text && !gpu_set_label(inquiry->arena, &job->gpu_types))
        return wait;
    if (!waits) {
        static const struct column any = {.name = "jobs"};
        struct table *read = table_create(inquiry->arena, "none", &any, 1);
        struct error err = {0};

        if (read_waits(inquiry, &read, &err) < 0)
            document_note(inquiry->doc, "Past waits are not known: %s.", err.text);
        waits = inquiry->past_waits = read;
    }
    for (size_t row = 0; row < table_rows(waits); row++) {
        if (is_shape_of(inquiry->arena, waits, row, job) &&
            table_integer(waits, row, "jobs") > wait.jobs)
            wait = (struct past_wait){table_integer(waits, row, "jobs"),
                                      table_integer(waits, row, "median_s")};
    }
    return wait;
}

const char *past_wait_text(struct arena *arena, struct past_wait wait)
{
    if (!wait.jobs)
        return NULL;
    return arena_printf(arena, "In the last %d days, %s like it waited a median of %s", DAYS_BACK,
                        count_of(arena, wait.jobs, "job"), duration_format(arena, wait.median_s));
}

const char *past_largest_use(struct inquiry *inquiry, const struct job *job)
{
    const struct filter filter = {
        .user = job->user, .account = job->account, .cluster = inquiry->snapshot->cluster};
    const int64_t now = inquiry->snapshot->time;
    struct store store = {.exists = args_given(&inquiry->request->args, "db")};
    struct history *history;
    struct table *largest;
    struct error ignored;
    double gpu_hours, hours;

    if ((!store.exists && request_store(inquiry->request, &store, &ignored) < 0) || !store.exists ||
        request_history_of(inquiry->request, NULL,
                           (struct window){now - USE_DAYS_BACK * DAY_S, now + 1}, &filter, &history,
                           &ignored) < 0 ||
        history_table(history, "commands/why/largest_use.sql", NULL, &largest, &ignored) < 0 ||
        !table_rows(largest))
        return NULL;
    gpu_hours = table_real(largest, 0, "gpu_hours");
    hours = gpu_hours > 0 ? gpu_hours : table_real(largest, 0, "cpu_hours");
    return arena_printf(inquiry->arena, "%s %s hours in %s named '%s'",
                        real_format(inquiry->arena, hours, hours < 10),
                        gpu_hours > 0 ? "GPU" : "CPU",
                        count_of(inquiry->arena, table_integer(largest, 0, "jobs"), "job"),
                        table_text(largest, 0, "name"));
}
