#include "commands/submit/like.h"

#include "base/text.h"
#include "commands/submit/check_fit.h"
#include "request/history_source.h"

#include <math.h>

enum { MOST_JOBS = 200, LEAST_JOBS = 3, COVERED_PCT = 95, THIN_HEADROOM_FACTOR = 2 };

static const struct column run_columns[] = {
    {"name", COLUMN_TEXT, 0, NULL},           {"by_id", COLUMN_BOOLEAN, 0, NULL},
    {"state", COLUMN_TEXT, 0, NULL},          {"elapsed_s", COLUMN_SECONDS, 0, NULL},
    {"cpus", COLUMN_COUNT, 0, NULL},          {"gpus", COLUMN_COUNT, 0, NULL},
    {"mem_bytes", COLUMN_BYTES, 0, NULL},     {"mem_used_bytes", COLUMN_BYTES, 0, NULL},
    {"gpu_mem_bytes", COLUMN_BYTES, 0, NULL}, {"gpu_mem_used_bytes", COLUMN_BYTES, 0, NULL},
};

static const struct column sizing_columns[] = {
    {"option", COLUMN_TEXT, 0, "what is sized"},
    {"chosen", COLUMN_TEXT, 0, "what the job asks for"},
    {"most_used", COLUMN_TEXT, 0, "the most that an earlier job needed"},
    {"jobs", COLUMN_COUNT, 0, "earlier jobs for which it was measured"},
    {"would_not_fit", COLUMN_COUNT, 0, "those of them that needed more than is chosen"},
    {"basis", COLUMN_TEXT, COLUMN_PROSE, "how it was chosen"},
};

typedef VECTOR(int64_t) amount_list;

static int64_t round_up(int64_t amount, int64_t step)
{
    return known_or(known_product((amount - 1) / step + 1, step), amount);
}

static int64_t round_bytes(int64_t bytes)
{
    return round_up(bytes, bytes > 64 * GIB ? 4 * GIB : GIB);
}

static int64_t round_seconds(int64_t seconds)
{
    return round_up(seconds, seconds > 4 * HOUR_S ? HOUR_S
                             : seconds > HOUR_S   ? 15 * MINUTE_S
                                                  : 5 * MINUTE_S);
}

static int64_t round_gpu_bytes(int64_t bytes)
{
    return round_up(bytes, GPU_GB_BYTES);
}

static const char *gpu_bytes_format(struct arena *arena, int64_t bytes)
{
    return known(bytes) ? arena_printf(arena, "%.3gG", (double)bytes / GPU_GB_BYTES) : "-";
}

/* A job that ran out of something needed more than it had; how much more is not known. One that
 * was cut short tells nothing of the time that it needed. */
static int64_t mem_needed(const struct table *runs, size_t row)
{
    if (text_equal(table_text(runs, row, "state"), "OUT_OF_MEMORY"))
        return known_sum(table_integer(runs, row, "mem_bytes"), 1);
    return table_integer(runs, row, "mem_used_bytes");
}

static int64_t time_needed(const struct table *runs, size_t row)
{
    const char *state = table_text(runs, row, "state");
    int64_t elapsed_s = table_integer(runs, row, "elapsed_s");

    if (text_equal(state, "OUT_OF_MEMORY"))
        return UNKNOWN;
    return text_equal(state, "TIMEOUT") ? known_sum(elapsed_s, 1) : elapsed_s;
}

static int64_t gpu_mem_needed(const struct table *runs, size_t row)
{
    int64_t bytes = table_integer(runs, row, "gpu_mem_used_bytes");

    return bytes > 0 ? bytes : UNKNOWN;
}

static const struct resource {
    const char *option;
    int64_t headroom_pct;
    unsigned chosen;
    size_t offset; /* in struct job_request */
    int64_t (*needed)(const struct table *runs, size_t row);
    int64_t (*round)(int64_t amount);
    const char *(*format)(struct arena *arena, int64_t amount);
} resources[] = {
    {"mem", 25, CHOSEN_MEM, offsetof(struct job_request, mem_bytes), mem_needed, round_bytes,
     bytes_format},
    {"time", 50, CHOSEN_TIME, offsetof(struct job_request, time_limit_s), time_needed,
     round_seconds, duration_format},
    {"gpu-mem", 10, 0, offsetof(struct job_request, gpu_mem_bytes), gpu_mem_needed, round_gpu_bytes,
     gpu_bytes_format},
};

static int compare_amounts(const void *a, const void *b)
{
    return integer_compare(*(const int64_t *)a, *(const int64_t *)b);
}

static amount_list needs_of(const struct table *runs, const struct resource *resource)
{
    amount_list needs = {0};

    for (size_t row = 0; row < table_rows(runs); row++) {
        if (resource->needed(runs, row) >= 0)
            *VECTOR_PUSH(runs->arena, needs) = resource->needed(runs, row);
    }
    VECTOR_SORT(needs, compare_amounts);
    return needs;
}

/* Headroom must not rule out the very cards that the jobs ran on. */
static int64_t largest_card_bytes(const struct table *runs)
{
    int64_t most = UNKNOWN;

    for (size_t row = 0; row < table_rows(runs); row++) {
        int64_t bytes = table_integer(runs, row, "gpu_mem_bytes");

        most = bytes > most ? bytes : most;
    }
    return most >= GIB ? most / GIB * GPU_GB_BYTES : UNKNOWN;
}

/* Returns how it was chosen, or NULL if there is too little to go by. */
static const char *choose(const struct table *runs, const struct resource *resource,
                          const amount_list *needs, int64_t *amount)
{
    bool thin = needs->count < LEAST_JOBS;
    int64_t headroom_pct = resource->headroom_pct * (thin ? THIN_HEADROOM_FACTOR : 1);
    size_t covered = (needs->count * COVERED_PCT + 99) / 100;
    int64_t card_bytes = resource->chosen ? UNKNOWN : largest_card_bytes(runs);

    if (!needs->count || (thin && !table_integer(runs, 0, "by_id")))
        return NULL;
    *amount = resource->round(llround(fmin(
        fmax((double)needs->items[covered - 1] * (double)(100 + headroom_pct) / 100, 1), 1e18)));
    if (known(card_bytes) && *amount > card_bytes) {
        *amount = card_bytes;
        return "the largest card that they had";
    }
    return arena_printf(runs->arena, "%s + %lld%%",
                        covered < needs->count ? "95th percentile" : "most used",
                        (long long)headroom_pct);
}

static void size_resource(const struct args *args, const struct table *runs,
                          const struct resource *resource, struct job_request *job,
                          struct likeness *likeness)
{
    int64_t *amount = (int64_t *)(void *)((char *)job + resource->offset);
    amount_list needs = needs_of(runs, resource);
    const char *basis = "your option";
    struct table *sizing = likeness->sizing;
    int64_t too_large = 0;

    if (!args_given(args, resource->option)) {
        basis = choose(runs, resource, &needs, amount);
        likeness->chosen |= basis ? resource->chosen : 0;
    }
    /* A card is as large as its nominal size, which --gpu-mem counts a little short. */
    VECTOR_EACH (need, needs)
        too_large += *need > (resource->chosen || !known(*amount) ? *amount : *amount / 1000 * KIB);
    table_put_text(sizing, arena_printf(runs->arena, "--%s", resource->option));
    table_put_text(sizing, known(*amount) ? resource->format(runs->arena, *amount) : NULL);
    table_put_text(sizing, !needs.count ? NULL
                           : resource->chosen
                               ? resource->format(runs->arena, needs.items[needs.count - 1])
                               : bytes_format(runs->arena, needs.items[needs.count - 1]));
    table_put_integer(sizing, (int64_t)needs.count);
    table_put_integer(sizing, known(*amount) && needs.count ? too_large : UNKNOWN);
    table_put_text(sizing, basis         ? basis
                           : needs.count ? "the default: too little history"
                                         : "the default: never measured");
}

/* Times and GPU memory hold only for as many cores and GPUs as the earlier jobs had. */
static void copy_shape(const struct args *args, const struct submitter *submitter,
                       const struct table *runs, struct job_request *job)
{
    if (!args_given(args, "cores") && !text_in_list(submitter->lacks, "cores") &&
        table_integer(runs, 0, "cpus") > 0)
        job->cpus = table_integer(runs, 0, "cpus");
    if (!args_given(args, "gpus") && table_integer(runs, 0, "gpus") > 0)
        job->gpus = table_integer(runs, 0, "gpus");
}

static int read_runs(struct request *request, struct document *doc, struct table *runs,
                     struct error *err)
{
    const struct filter own = {.user = request->caller};
    struct history *history;

    if (request_history_of(request, doc, (struct window){UNKNOWN, UNKNOWN}, &own, &history, err) <
        0)
        return error_prefix(err, "--like");
    return history_fill(history, "commands/submit/like.sql",
                        BINDINGS(BIND_TEXT("like", args_text(&request->args, "like")),
                                 BIND_INTEGER("most", MOST_JOBS)),
                        runs, err);
}

int like_read(struct request *request, const struct submitter *submitter, struct document *doc,
              struct job_request *job, struct likeness *likeness, struct error *err)
{
    struct arena *arena = request->arena;
    struct table *runs = table_create(arena, "runs", run_columns, ARRAY_LEN(run_columns));
    const char *like = args_text(&request->args, "like"), *jobs;

    if (read_runs(request, doc, runs, err) < 0)
        return -1;
    if (!table_rows(runs))
        return error_missing(err,
                             "too little history for --like: no job of yours with the id or "
                             "name '%s' has run to its end",
                             like);
    jobs = count_of(arena, (int64_t)table_rows(runs), "earlier job");
    *likeness = (struct likeness){
        .runs = runs,
        .name = table_text(runs, 0, "name"),
        .summary = arena_printf(arena, "Sized from %s like '%s'", jobs, like),
        .sizing = table_create(arena, "sizing", sizing_columns, ARRAY_LEN(sizing_columns)),
    };
    if (table_rows(runs) < LEAST_JOBS)
        document_note(
            doc,
            table_integer(runs, 0, "by_id")
                ? "That is too little history to be sure of (%s), so the headroom is doubled."
                : "That is too little history to size a job from (%s; it takes 3), so the defaults "
                  "stay.",
            jobs);
    copy_shape(&request->args, submitter, runs, job);
    return 0;
}

void like_size(const struct args *args, const struct submitter *submitter, struct job_request *job,
               struct likeness *likeness)
{
    for (size_t i = 0; i < ARRAY_LEN(resources); i++) {
        if (!text_in_list(submitter->lacks, resources[i].option) &&
            (resources[i].chosen || job->gpus))
            size_resource(args, likeness->runs, &resources[i], job, likeness);
    }
}

void like_report(const struct likeness *likeness, struct document *doc)
{
    document_section(doc, likeness->summary);
    document_add_table(doc, likeness->sizing);
}
