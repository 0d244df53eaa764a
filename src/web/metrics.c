#include "web/metrics.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"

#include <inttypes.h>

/* A column of a table of `who --by BY`. The table's first column is the label. */
static const struct gauge {
    const char *name, *by, *table, *column, *help;
} gauges[] = {
    {"muster_gpus", "gpu-type", "gpu_types", "gpus", "All GPUs"},
    {"muster_gpus_held", "gpu-type", "gpu_types", "gpus_held", "GPUs allocated to jobs"},
    {"muster_gpus_usable", "gpu-type", "gpu_types", "gpus_usable", "GPUs that a job could get now"},
    {"muster_gpus_unavailable", "gpu-type", "gpu_types", "gpus_unavailable",
     "GPUs not held, on nodes out of service"},
    {"muster_gpus_pending", "gpu-type", "holders", "gpus_pending",
     "GPUs waited for; an empty type is any"},
    {"muster_user_gpus_held", "user", "holders", "gpus", "GPUs that a user holds"},
    {"muster_user_gpus_pending", "user", "holders", "gpus_pending", "GPUs that a user waits for"},
    {"muster_account_gpus_held", "account", "holders", "gpus", "GPUs that an account holds"},
    {"muster_account_gpus_pending", "account", "holders", "gpus_pending",
     "GPUs that an account waits for"},
};

struct scrape {
    struct viewer_call *visit;
    struct cached_snapshot cached;
};

static void add_heading(struct buffer *out, const char *name, const char *help)
{
    buffer_printf(out, "# HELP %s %s.\n# TYPE %s gauge\n", name, help, name);
}

static void add_label_value(struct buffer *out, const char *text)
{
    for (; text && *text; text++) {
        if (*text == '\\' || *text == '"' || *text == '\n')
            buffer_add_char(out, '\\');
        buffer_add_char(out, (char)(*text == '\n' ? 'n' : *text));
    }
}

/* An unknown figure gets no sample. */
static void add_samples(struct buffer *out, const struct gauge *gauge, const struct table *table)
{
    add_heading(out, gauge->name, gauge->help);
    for (size_t row = 0; row < table_rows(table); row++) {
        int64_t value = table_integer(table, row, gauge->column);

        if (!known(value))
            continue;
        buffer_printf(out, "%s{%s=\"", gauge->name, table->columns[0].name);
        add_label_value(out, utf8_repair(table->arena, table_cell(table, row, 0).text));
        buffer_printf(out, "\"} %" PRId64 "\n", value);
    }
}

/* When it fails, it has replied. */
static int ask_who(const struct scrape *scrape, const char *by, table_list *tables)
{
    const struct viewer_call *visit = scrape->visit;
    struct request request;
    struct error err = {0};
    struct document *doc;

    server_request(visit->server, visit->call->arena, server_view(visit->server, "who"), &request);
    request.snapshot = scrape->cached.snapshot;
    if (access_confine(&visit->viewer, &request, visit->call) < 0)
        return -1;
    if (args_add(&request.args, args_find(&request.args, "by"), by, &err) < 0 ||
        request_answer(&request, &doc, &err) < 0)
        return reply_error(visit->call, STATUS_FAILED, "%s", err.text);
    *tables = document_tables(doc);
    return 0;
}

static int add_gauges(struct buffer *out, const struct scrape *scrape)
{
    static const char time_gauge[] = "muster_snapshot_timestamp_seconds";
    table_list tables = {0};

    add_heading(out, time_gauge, "When the scheduler was last read");
    buffer_printf(out, "%s %" PRId64 "\n", time_gauge, scrape->cached.snapshot->time);
    for (const struct gauge *gauge = gauges; gauge < gauges + ARRAY_LEN(gauges); gauge++) {
        if ((gauge == gauges || !text_equal(gauge->by, gauge[-1].by)) &&
            ask_who(scrape, gauge->by, &tables) < 0)
            return -1;
        VECTOR_EACH (table, tables) {
            if (text_equal((*table)->name, gauge->table))
                add_samples(out, gauge, *table);
        }
    }
    return 0;
}

static void make_reply(void *context)
{
    const struct scrape *scrape = context;
    struct http_call *call = scrape->visit->call;
    struct buffer out = {0};

    add_heading(&out, "muster_scheduler_up", "Whether the scheduler answered when last asked");
    buffer_printf(&out, "muster_scheduler_up %d\n", !scrape->cached.trouble);
    if (scrape->cached.snapshot && add_gauges(&out, scrape) < 0)
        buffer_free(&out);
    else
        reply_text(call, "text/plain; version=0.0.4; charset=utf-8",
                   buffer_finish(&out, call->arena));
}

void metrics_answer(struct viewer_call *visit)
{
    struct arena *arena = visit->call->arena;
    struct scrape scrape = {visit, server_snapshot(visit->server, arena)};
    const char *key = arena_printf(arena, "metrics %s %s %" PRIu64 " %d", visit->viewer.role,
                                   visit->viewer.scope ? visit->viewer.user : "",
                                   scrape.cached.serial, scrape.cached.trouble != NULL);

    reply_cache_answer(visit->server->cache, key, visit->call, make_reply, &scrape);
}
