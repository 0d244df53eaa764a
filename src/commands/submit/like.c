#include "commands/submit/like.h"

#include "assess/sizing.h"
#include "base/text.h"
#include "commands/submit/check_fit.h"
#include "engine/loader.h"
#include "request/history_source.h"
#include "schedulers/scheduler.h"
#include "store/schema.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_JOBS = 200, LEAST_JOBS = 3, COVERED_PCT = 95 };

static const struct column sizing_columns[] = {
    {"option", COLUMN_TEXT, 0, "what is sized"},
    {"chosen", COLUMN_TEXT, 0, "what the job asks for"},
    {"most_used", COLUMN_TEXT, 0, "the most that an earlier job needed"},
    {"jobs", COLUMN_COUNT, 0, "earlier jobs for which it was measured"},
    {"would_not_fit", COLUMN_COUNT, 0, "those of them that needed more than is chosen"},
    {"basis", COLUMN_TEXT, COLUMN_PROSE, "how it was chosen"},
};

static const char *gpu_bytes_format(struct arena *arena, int64_t bytes)
{
    return known(bytes) ? arena_printf(arena, "%.3gG", (double)bytes / GPU_GB_BYTES) : "-";
}

/* What one earlier job used of a resource, and what it should ask for. */
struct need {
    int64_t used, size;
};

typedef VECTOR(struct need) need_list;

/* A job that ran out of something needed more than it had; how much more is not known. */
static struct need memory_need(const struct run *run, const struct evidence *evidence,
                               const struct size *size)
{
    bool ran_out = text_equal(run->state, "OUT_OF_MEMORY") && run->mem_bytes > 0;

    return (struct need){MAX(evidence->fullest_node_bytes,
                             ran_out ? run->mem_bytes / MAX(run->nodes, 1) + 1 : UNKNOWN),
                         size->mem_bytes};
}

static struct need time_need(const struct run *run, const struct evidence *evidence,
                             const struct size *size)
{
    (void)evidence;
    return (struct need){known_sum(run->elapsed_s, text_equal(run->state, "TIMEOUT")),
                         size->time_limit_s};
}

/* --gpu-mem counts a card a little short of its nominal size. */
static struct need gpu_memory_need(const struct run *run, const struct evidence *evidence,
                                   const struct size *size)
{
    (void)run;
    if (!known(size->gpu_mem_bytes))
        return (struct need){UNKNOWN, UNKNOWN};
    return (struct need){evidence->fullest_gpu_bytes / KIB * 1000,
                         MAX(size->gpu_mem_bytes / GIB, 1) * GPU_GB_BYTES};
}

static const struct sized {
    const char *option;
    unsigned chosen;
    size_t offset; /* in struct job_request */
    struct need (*need)(const struct run *run, const struct evidence *evidence,
                        const struct size *size);
    const char *(*format)(struct arena *arena, int64_t amount);
} resources[] = {
    {"mem", CHOSEN_MEM, offsetof(struct job_request, mem_bytes), memory_need, bytes_format},
    {"time", CHOSEN_TIME, offsetof(struct job_request, time_limit_s), time_need, duration_format},
    {"gpu-mem", 0, offsetof(struct job_request, gpu_mem_bytes), gpu_memory_need, gpu_bytes_format},
};

static int compare_needs(const void *a, const void *b)
{
    return integer_compare(((const struct need *)a)->size, ((const struct need *)b)->size);
}

static need_list needs_of(const struct likeness *likeness, const struct sized *resource)
{
    need_list needs = {0};

    VECTOR_EACH (run, likeness->runs) {
        struct evidence evidence = evidence_of(*run);
        struct size size = size_for(*run, &evidence);
        struct need need = resource->need(*run, &evidence, &size);

        if (known(need.size))
            *VECTOR_PUSH(likeness->sizing->arena, needs) = need;
    }
    VECTOR_SORT(needs, compare_needs);
    return needs;
}

static void size_resource(const struct args *args, const struct sized *resource,
                          struct job_request *job, struct likeness *likeness)
{
    int64_t *amount = (int64_t *)(void *)((char *)job + resource->offset);
    need_list needs = needs_of(likeness, resource);
    size_t covered = (needs.count * COVERED_PCT + 99) / 100;
    const char *basis =
        needs.count ? "the default: too little history" : "the default: never measured";
    struct table *sizing = likeness->sizing;
    int64_t too_large = 0, most_used = UNKNOWN;

    if (args_given(args, resource->option)) {
        basis = "your option";
    } else if (needs.count && (needs.count >= LEAST_JOBS || likeness->by_id)) {
        *amount = needs.items[covered - 1].size;
        likeness->chosen |= resource->chosen;
        basis = covered < needs.count ? "enough for 95% of them, with headroom"
                                      : "enough for all of them, with headroom";
    }
    VECTOR_EACH (need, needs) {
        too_large += need->used > *amount;
        most_used = MAX(most_used, need->used);
    }
    table_put_text(sizing, arena_printf(args->arena, "--%s", resource->option));
    table_put_text(sizing, known(*amount) ? resource->format(args->arena, *amount) : NULL);
    table_put_text(sizing, needs.count ? resource->format(args->arena, most_used) : NULL);
    table_put_integer(sizing, (int64_t)needs.count);
    table_put_integer(sizing, known(*amount) && needs.count ? too_large : UNKNOWN);
    table_put_text(sizing, basis);
}

/* Times and GPU memory hold only for as many cores and GPUs as the earlier jobs had. */
static void copy_shape(const struct args *args, const struct submitter *submitter,
                       const struct run *run, struct job_request *job)
{
    int64_t nodes = MAX(run->nodes, 1);

    if (!args_given(args, "cores") && !text_in_list(submitter->lacks, "cores") &&
        run->cpus >= nodes)
        job->cpus = run->cpus / nodes;
    if (!args_given(args, "gpus") && run->gpus >= nodes)
        job->gpus = run->gpus / nodes;
}

static int keep_run(void *context, const void *run, struct error *err)
{
    struct likeness *likeness = context;
    struct arena *arena = likeness->sizing->arena;

    (void)err;
    *VECTOR_PUSH(arena, likeness->runs) = record_copy(arena, &run_type, run);
    return 0;
}

static int read_runs(struct request *request, struct document *doc, struct likeness *likeness,
                     struct error *err)
{
    const struct filter own = {.user = request->caller};
    text_list made_up = text_split(request->arena, "bash,sh,interactive,python,python3", ',');
    struct history *history;
    struct table *model;

    for (const struct scheduler *const *each = schedulers; *each; each++) {
        text_list names = text_split(request->arena, (*each)->made_up_names, ',');

        VECTOR_EACH (name, names)
            *VECTOR_PUSH(request->arena, made_up) = *name;
    }
    if (request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &own, &history, err) <
        0)
        return error_prefix(err, "--like");
    if (history_table(history, "commands/submit/like.sql",
                      BINDINGS(BIND_TEXT("like", args_text(&request->args, "like")),
                               BIND_LIST("made_up", &made_up), BIND_INTEGER("most", MOST_JOBS)),
                      &model, err) < 0)
        return -1;
    likeness->by_id = table_integer(model, 0, "by_id");
    return query_unload(history->database, "FROM alike_runs", NULL, &run_type, keep_run, likeness,
                        err);
}

int like_read(struct request *request, const struct submitter *submitter, struct document *doc,
              struct job_request *job, struct likeness *likeness, struct error *err)
{
    struct arena *arena = request->arena;
    const char *like = args_text(&request->args, "like"), *jobs;

    *likeness = (struct likeness){
        .sizing = table_create(arena, "sizing", sizing_columns, ARRAY_LEN(sizing_columns))};
    if (read_runs(request, doc, likeness, err) < 0)
        return -1;
    if (!likeness->runs.count)
        return error_missing(err,
                             "too little history for --like: no job of yours with the id or name "
                             "'%s' has run to its end",
                             like);
    jobs = count_of(arena, (int64_t)likeness->runs.count, "earlier job");
    likeness->name = likeness->runs.items[0]->name;
    likeness->summary = arena_printf(arena, "Sized from %s like '%s'", jobs, like);
    if (likeness->runs.count < LEAST_JOBS)
        document_note(doc,
                      likeness->by_id
                          ? "That is little history to go by (%s), so another run may need more."
                          : "That is too little history to size a job from (%s; it takes 3), so "
                            "the defaults stay.",
                      jobs);
    copy_shape(&request->args, submitter, likeness->runs.items[0], job);
    return 0;
}

void like_size(const struct args *args, const struct submitter *submitter, struct job_request *job,
               struct likeness *likeness)
{
    for (size_t i = 0; i < ARRAY_LEN(resources); i++) {
        if (!text_in_list(submitter->lacks, resources[i].option) &&
            (resources[i].chosen || job->gpus))
            size_resource(args, &resources[i], job, likeness);
    }
}

void like_report(const struct likeness *likeness, struct document *doc)
{
    document_section(doc, likeness->summary);
    document_add_table(doc, likeness->sizing);
}
