#include "request/past_source.h"

#include "base/clock.h"
#include "base/text.h"
#include "request/history_source.h"

/* A run with several types lists them as "2:a100,1:v100". */
static void set_gpus(struct arena *arena, const struct table *runs, size_t row, struct job *job)
{
    text_list entries = text_split(arena, table_text(runs, row, "gpu_types"), ',');
    int64_t gpus = table_integer(runs, row, "gpus"), count;
    gpu_set types = {0};

    if (!known(gpus))
        return;
    VECTOR_EACH (entry, entries) {
        if (digits_scan(entry, &count) == 0 && **entry == ':')
            gpu_set_add(arena, &types, (*entry)[1] ? *entry + 1 : NULL, count);
    }
    if (!entries.count)
        gpu_set_add(arena, &types, table_text(runs, row, "gpu_type"), gpus);
    job_set_gpus(arena, job, gpus, types);
}

static void add_job(struct arena *arena, const struct table *runs, size_t row,
                    struct snapshot *snapshot)
{
    struct job *job = snapshot_add_job(arena, snapshot);

    job->id = table_text(runs, row, "id");
    job->user = table_text(runs, row, "user");
    job->account = table_text(runs, row, "account");
    job->partition = table_text(runs, row, "partition");
    job->qos = table_text(runs, row, "qos");
    job->name = table_text(runs, row, "name");
    job->kind = table_text(runs, row, "kind");
    job->node_list = table_text(runs, row, "node_list");
    job_set_state(job, table_integer(runs, row, "ran") ? "RUNNING" : "PENDING");
    job->tasks = table_integer(runs, row, "tasks");
    job->nodes = table_integer(runs, row, "nodes");
    job->cpus = table_integer(runs, row, "cpus");
    job->mem_bytes = table_integer(runs, row, "mem_bytes");
    job->submit_time = table_integer(runs, row, "submit_time");
    job->start_time = table_integer(runs, row, "start_time");
    job->time_limit_s = table_integer(runs, row, "time_limit_s");
    set_gpus(arena, runs, row, job);
}

static void add_notes(struct document *doc, const struct history *history, const struct table *runs,
                      int64_t moment)
{
    const struct store *store = history->store;
    int64_t assumed = 0;
    struct map clusters = {0};

    for (size_t row = 0; row < table_rows(runs); row++) {
        assumed += table_integer(runs, row, "assumed") == 1;
        map_add(doc->arena, &clusters, table_text(runs, row, "cluster"));
    }
    if (store && known(store->updated_at) && moment > store->updated_at)
        document_note(doc, "The store was last updated at %s, and lacks whatever came after.",
                      time_format(doc->arena, store->updated_at));
    if (!table_rows(runs))
        document_note(doc, "The history has no job at that moment; it may not reach that far.");
    if (assumed)
        document_note(doc, "The history has no end for %s, taken to have gone on as last recorded.",
                      count_of(doc->arena, assumed, "job"));
    if (clusters.count > 1)
        document_note(doc, "This adds up %zu clusters; --cluster picks one.", clusters.count);
    document_note(doc, "Jobs that were held or waiting on another may be missing: accounting "
                       "often leaves them out.");
}

int request_past_snapshot(struct request *request, struct document *doc, int64_t moment,
                          const struct snapshot **snapshot, struct error *err)
{
    struct arena *arena = request->arena;
    struct table *runs;
    const struct filter filter = {.cluster = args_text(&request->args, "cluster")};
    struct snapshot *past = ARENA_NEW(arena, struct snapshot);
    struct history *history;

    if (request_history_of(request, doc, (struct window){moment, moment + 1}, &filter, &history,
                           err) < 0 ||
        history_table(history, "request/past_source.sql",
                      BINDINGS(BIND_TIME("moment", moment),
                               BIND_TIME("fed_until", history->store ? history->store->fed_until
                                                                     : request->now)),
                      &runs, err) < 0)
        return -1;
    *past = (struct snapshot){.time = moment, .parts = SNAPSHOT_JOBS};
    for (size_t row = 0; row < table_rows(runs); row++)
        add_job(arena, runs, row, past);
    document_fact(doc, "As of", time_format_as(arena, moment, "%Y-%m-%d %H:%M:%S %Z"));
    add_notes(doc, history, runs, moment);
    *snapshot = past;
    return snapshot_finish(arena, past, err);
}
