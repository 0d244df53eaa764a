#include "schedulers/slurm/sacct_row.h"

#include "base/csv.h"
#include "base/text.h"
#include "model/hostlist.h"
#include "model/job.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Slurm's marks for "not set" and "infinite" are the two largest values of 32 bits. */
#define FIRST_MARK ((int64_t)0xFFFFFFFE)

const char *sacct_row_id(const struct sacct_row *row)
{
    const char *id = row->values[sacct_either(row, SACCT_ID, SACCT_RAW_ID)];

    if (!id)
        id = row->values[SACCT_ID];
    return id ? id : "";
}

const char *sacct_row_step(const struct sacct_row *row)
{
    const char *mark = strpbrk(sacct_row_id(row), ".["); /* a cut list of tasks ends in dots */

    return mark && *mark == '.' ? mark + 1 : NULL;
}

/* "CANCELLED by 5001", "OUT_OF_ME+", "completed", "CD". */
const char *sacct_row_state(struct arena *arena, const struct sacct_row *row)
{
    const char *text = slurm_text(row->values[SACCT_STATE]), *word;
    char *state;

    if (!text)
        return NULL;
    state = arena_strndup(arena, text, strcspn(text, " +"));
    for (char *at = state; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    if (text_equal(state, "COMPLETE")) /* Spur cuts it without a mark */
        return "COMPLETED";
    if (strlen(state) > 3 && text[strlen(state)] != '+')
        return state;
    word = job_state_word(state);
    if (!word && text[strlen(state)] == '+') {
        text_list words = job_state_words(arena);

        VECTOR_EACH (whole, words)
            word = text_starts(*whole, state) ? *whole : word;
    }
    return word ? word : state;
}

void sacct_row_exit(const struct sacct_row *row, int64_t *code, int64_t *signal)
{
    const char *text = row->values[SACCT_EXIT_CODE];

    *code = *signal = UNKNOWN;
    if (text && digits_scan(&text, code) == 0 && *text++ == ':')
        digits_scan(&text, signal);
}

int sacct_row_count(const struct sacct_row *row, enum sacct_field field, int64_t *count,
                    struct error *err)
{
    const char *text = sacct_whole(row, field);
    double number;

    if ((!text || csv_whole_parse(text, count) < 0) && slurm_count(text, count) < 0) {
        if (csv_number_parse(text, ',', &number) < 0 || number < 0 || number > (double)FIRST_MARK)
            return sacct_invalid(row, field, err);
        *count = (int64_t)number;
    }
    if (*count >= FIRST_MARK)
        *count = UNKNOWN;
    return 0;
}

const char *sacct_plain(const char *text, char plain[SACCT_PLAIN_BYTES])
{
    const char *comma = text ? strchr(text, ',') : NULL, *rest = text;
    int64_t hours;

    if (!text || (!comma && !text_ends(text, "M")) || strlen(text) >= SACCT_PLAIN_BYTES - 1)
        return text;
    if (comma && (strchr(text, ':') || strspn(comma + 1, "0123456789") != 3)) {
        snprintf(plain, SACCT_PLAIN_BYTES, "%s", text);
        plain[comma - text] = '.';
        return plain;
    }
    if ((text_ends(text, " AM") || text_ends(text, " PM")) && digits_scan(&rest, &hours) == 0 &&
        hours <= 12 && *rest == ':' && rest != strrchr(text, ':')) {
        snprintf(plain, SACCT_PLAIN_BYTES, "%d%.*s",
                 (int)hours % 12 + (text_ends(text, "PM") ? 12 : 0),
                 (int)(strlen(rest) - strlen(" AM")), rest);
        return plain;
    }
    return text;
}

static int read_duration(const struct sacct_row *row, enum sacct_field field, int64_t bare_unit_s,
                         int64_t *seconds, struct error *err)
{
    const char *text = row->values[field];
    char plain[SACCT_PLAIN_BYTES];
    double number;

    if (text && csv_whole_parse(text, seconds) == 0) {
        *seconds = known_product(*seconds, bare_unit_s);
        return 0;
    }
    if (slurm_duration(text, bare_unit_s, seconds) == 0 ||
        (strchr(text, ':') && slurm_duration(sacct_plain(text, plain), bare_unit_s, seconds) == 0))
        return 0;
    if (csv_number_parse(text, ',', &number) < 0 || number < 0 || number > (double)FIRST_MARK)
        return sacct_invalid(row, field, err);
    *seconds = (int64_t)number * bare_unit_s;
    return 0;
}

int sacct_row_elapsed(const struct sacct_row *row, int64_t *elapsed_s, struct error *err)
{
    return read_duration(row, sacct_either(row, SACCT_ELAPSED_RAW, SACCT_ELAPSED), 1, elapsed_s,
                         err);
}

/* 117, 117_5, 117_[2-9%2] or 27+1. Slurm cuts a long list of tasks; those in sight count. */
static int set_id(struct arena *arena, const char *id, struct run *run)
{
    const char *rest = id, *comma = strrchr(id, ',');
    int64_t number;

    if (digits_scan(&rest, &number) < 0)
        return -1;
    if (text_starts(rest, "_[") && comma && (!text_ends(id, "]") || strstr(id, "..."))) {
        if (run_set_id(run, arena_printf(arena, "%.*s]", (int)(comma - id), id)) < 0)
            return -1;
        run->id = id;
        return 0;
    }
    if (*rest && !text_starts(rest, "_[") &&
        (!strchr("_+", *rest) || integer_parse(rest + 1, &number) < 0))
        return -1;
    return run_set_id(run, id);
}

static int read_identity(struct arena *arena, const struct sacct_row *row, struct run *run,
                         struct error *err)
{
    const char *const *values = row->values;
    const char *id = sacct_row_id(row), *raw_id = sacct_whole(row, SACCT_RAW_ID);

    if (set_id(arena, id, run) < 0)
        return sacct_invalid(row, id == values[SACCT_RAW_ID] ? SACCT_RAW_ID : SACCT_ID, err);
    run->scheduler = "slurm";
    run->source_id = raw_id ? raw_id : id;
    integer_parse(run->source_id, &run->job_number);
    run->cluster = slurm_text(values[SACCT_CLUSTER]);
    run->name = values[SACCT_NAME] && *values[SACCT_NAME] ? values[SACCT_NAME] : NULL;
    run->user = slurm_text(values[sacct_either(row, SACCT_USER, SACCT_UID)]);
    if (!run->user)
        run->user = slurm_text(values[SACCT_USER]);
    run->account = slurm_text(values[SACCT_ACCOUNT]);
    run->partition = slurm_text(values[SACCT_PARTITION]);
    run->qos = slurm_text(values[SACCT_QOS]);
    run->node_list = sacct_whole(row, SACCT_NODE_LIST);
    run->constraints = sacct_whole(row, SACCT_CONSTRAINTS);
    run->state = sacct_row_state(arena, row);
    if (run->state && !isalpha((unsigned char)*run->state))
        return sacct_invalid(row, SACCT_STATE, err);
    if (run->state)
        run->preempted = text_equal(run->state, "PREEMPTED") ? TRUTH_YES : TRUTH_NO;
    sacct_row_exit(row, &run->exit_code, &run->exit_signal);
    return 0;
}

int sacct_row_time(const struct reading *reading, const struct sacct_row *row,
                   enum sacct_field field, struct moments *time, struct error *err)
{
    const char *text = slurm_text(row->values[field]);

    *time = MOMENTS_OF(UNKNOWN);
    if (!text || (*text > '9' && text_in_list("NONE,UNKNOWN,unknown,NaT,NULL,NA", text)) ||
        text_equal(text, "0"))
        return 0;
    if (saved_time_parse(&reading->times, text, time, err) < 0)
        return err->wrong_usage ? -1 : sacct_invalid(row, field, err);
    if (time->early < DAY_S || time->early == FIRST_MARK || time->early == FIRST_MARK + 1)
        *time = MOMENTS_OF(UNKNOWN);
    return 0;
}

static int read_times(const struct reading *reading, const struct sacct_row *row, struct run *run,
                      struct error *err)
{
    enum sacct_field limit = sacct_either(row, SACCT_TIME_LIMIT_RAW, SACCT_TIME_LIMIT);
    struct run_times times;

    if (sacct_row_time(reading, row, SACCT_SUBMIT, &times.submit, err) < 0 ||
        sacct_row_time(reading, row, SACCT_ELIGIBLE, &times.eligible, err) < 0 ||
        sacct_row_time(reading, row, SACCT_START, &times.start, err) < 0 ||
        sacct_row_time(reading, row, SACCT_END, &times.end, err) < 0 ||
        sacct_row_elapsed(row, &run->elapsed_s, err) < 0 ||
        (!sacct_is_cut(row, limit) &&
         read_duration(row, limit, MINUTE_S, &run->time_limit_s, err) < 0))
        return -1;
    if (run->time_limit_s >= FIRST_MARK * MINUTE_S)
        run->time_limit_s = UNKNOWN;
    if (text_equal(run->state, "PENDING") ||
        (job_state_phase(run->state) == JOB_HOLDING && !text_equal(run->state, "RESIZING"))) {
        times.end = MOMENTS_OF(UNKNOWN); /* only a forecast */
        run->exit_code = run->exit_signal = UNKNOWN;
    }
    run_set_times(run, &times);
    return 0;
}

/* Before 23.02, a job that never started shows its end as its start, and its request as held. */
static bool never_started(const struct sacct_row *row, const struct run *run)
{
    const char *const *values = row->values;

    if (text_equal(run->state, "PENDING"))
        return true;
    if (known_or(run->elapsed_s, 0) > 0)
        return false;
    if (text_equal(values[SACCT_NODE_LIST], "None assigned"))
        return true;
    if (!values[SACCT_START])
        return false;
    if (!known(run->start_time))
        return known(run->elapsed_s) || text_equal(run->state, "CANCELLED");
    return text_equal(run->state, "CANCELLED") && run->start_time == run->end_time &&
           !run->node_list && !slurm_text(values[SACCT_ALLOC_TRES]);
}

/* Of a list that is cut, the items before the last are whole; but GPUs may be out of sight. */
static int read_tres(struct arena *arena, const struct reading *reading,
                     const struct sacct_row *row, enum sacct_field field, struct tres *tres,
                     struct error *err)
{
    const char *text = slurm_text(row->values[field]);
    bool lists_gpus = text && !reading->gpus_untracked;

    if (text && sacct_is_cut(row, field)) {
        const char *comma = strrchr(text, ',');

        text = arena_strndup(arena, text, comma ? (size_t)(comma - text) : 0);
        lists_gpus = false;
    }
    if (tres_parse(arena, text, tres) < 0)
        return sacct_invalid(row, field, err);
    if (!known(tres->gpus) && (lists_gpus || tres->gpu_types.count))
        tres->gpus = gpu_set_total(&tres->gpu_types);
    return 0;
}

/* Until 20.11, GPUs had fields of their own, which work whatever accounting tracks. */
static void read_gres(struct arena *arena, const struct sacct_row *row, enum sacct_field field,
                      int64_t copies, struct tres *tres)
{
    static const char gpu_plugin_id[] = "7696487:";
    const char *text = sacct_whole(row, field);
    struct gres gres;

    if (!row->values[field] || sacct_is_cut(row, field) || tres->gpus > 0)
        return;
    if (text && text_starts(text, gpu_plugin_id))
        text = arena_printf(arena, "gpu:%s", text + strlen(gpu_plugin_id));
    if (gres_parse(arena, text, &gres) < 0)
        return;
    VECTOR_EACH (gpus, gres.gpus)
        gpus->count *= copies > 0 && copies < HOSTLIST_MOST_NAMES ? copies : 1;
    tres->gpus = gpu_set_total(&gres.gpus);
    tres->gpu_types = gres.gpus;
}

/* "4Gn" is for each node and "4Gc" for each CPU; since 21.08 it is the total. 0 is all there is. */
static int read_req_mem(struct arena *arena, const struct sacct_row *row, int64_t nodes,
                        int64_t cpus, int64_t *bytes, struct error *err)
{
    const char *text = sacct_whole(row, SACCT_REQ_MEM);
    int64_t copies = 1;
    char plain[SACCT_PLAIN_BYTES], *size, *last;

    *bytes = UNKNOWN;
    if (!text || text_ends(text, "?"))
        return 0;
    size = arena_strdup(arena, sacct_plain(text, plain));
    last = size + strlen(size) - 1;
    if (*last == 'n' || *last == 'c') {
        copies = *last == 'n' ? nodes : cpus;
        *last = '\0';
    }
    if (bytes_parse(size, MIB, bytes) < 0)
        return sacct_invalid(row, SACCT_REQ_MEM, err);
    *bytes = *bytes && copies ? known_product(*bytes, copies) : UNKNOWN;
    return 0;
}

static int64_t count_hosts(struct arena *arena, const char *node_list)
{
    text_list names = {0};
    struct error ignored;

    return node_list && hostlist_expand(arena, node_list, &names, &ignored) == 0
               ? (int64_t)names.count
               : UNKNOWN;
}

/* The fields of their own give exact counts, where a list of resources may have "1.50K". */
static int read_held(struct arena *arena, const struct reading *reading,
                     const struct sacct_row *row, struct tres *held, struct error *err)
{
    int64_t cpus, nodes;

    if (read_tres(arena, reading, row, SACCT_ALLOC_TRES, held, err) < 0 ||
        sacct_row_count(row, sacct_either(row, SACCT_ALLOC_CPUS, SACCT_CPUS), &cpus, err) < 0 ||
        sacct_row_count(row, sacct_either(row, SACCT_NODES, SACCT_ALLOC_NODES), &nodes, err) < 0)
        return -1;
    held->cpus = cpus > 0 ? cpus : known_or(held->cpus, cpus);
    held->nodes = known_or(held->nodes, nodes);
    if (!known(held->nodes))
        held->nodes = count_hosts(arena, sacct_whole(row, SACCT_NODE_LIST));
    read_gres(arena, row, SACCT_ALLOC_GRES, 1, held);
    return 0;
}

static int read_request(struct arena *arena, const struct reading *reading,
                        const struct sacct_row *row, const struct tres *held, struct run *run,
                        struct error *err)
{
    struct tres asked;

    if (read_tres(arena, reading, row, SACCT_REQ_TRES, &asked, err) < 0 ||
        sacct_row_count(row, SACCT_REQ_CPUS, &run->req_cpus, err) < 0 ||
        sacct_row_count(row, SACCT_REQ_NODES, &run->req_nodes, err) < 0)
        return -1;
    run->req_cpus = known_or(asked.cpus, run->req_cpus);
    run->req_nodes = known_or(asked.nodes, run->req_nodes ? run->req_nodes : UNKNOWN);
    run->req_mem_bytes = asked.mem_bytes;
    if (!known(asked.mem_bytes) &&
        read_req_mem(arena, row, held->nodes > 0 ? held->nodes : run->req_nodes,
                     held->cpus > 0 ? held->cpus : run->req_cpus, &run->req_mem_bytes, err) < 0)
        return -1;
    run->req_mem_bytes = slurm_job_memory(run->req_mem_bytes, run->req_nodes);
    read_gres(arena, row, SACCT_REQ_GRES, known_or(run->req_nodes, held->nodes), &asked);
    run->req_gpus = asked.gpus;
    run->req_gpu_type = asked.gpu_types.count ? asked.gpu_types.items[0].type : NULL;
    return 0;
}

/* CPUTime is CPUs times elapsed time, so it gives either from the other. */
static void use_held_cpu_time(const struct sacct_row *row, struct run *run)
{
    int64_t held_s;

    if (known(run->cpus) == known(run->elapsed_s) ||
        slurm_duration(sacct_whole(row, sacct_either(row, SACCT_HELD_CPU_RAW, SACCT_HELD_CPU)), 1,
                       &held_s) < 0 ||
        !known(held_s))
        return;
    if (run->cpus > 0)
        run->elapsed_s = held_s / run->cpus;
    else if (run->elapsed_s > 0)
        run->cpus = held_s / run->elapsed_s;
}

int sacct_row_read(struct arena *arena, const struct reading *reading, const struct sacct_row *row,
                   struct run *run, struct error *err)
{
    struct tres held;

    run_init(run);
    run->scheduler_release = reading->release;
    if (read_identity(arena, row, run, err) < 0 || read_times(reading, row, run, err) < 0 ||
        read_held(arena, reading, row, &held, err) < 0 ||
        read_request(arena, reading, row, &held, run, err) < 0)
        return -1;
    if (never_started(row, run)) {
        run->req_cpus = known_or(run->req_cpus, held.cpus > 0 ? held.cpus : UNKNOWN);
        run->req_gpus = known_or(run->req_gpus, held.gpus > 0 ? held.gpus : UNKNOWN);
        run_set_never_started(run);
        return 0;
    }
    run->nodes = held.nodes;
    run->cpus = held.cpus;
    run->mem_bytes =
        held.mem_bytes > 0 ? slurm_job_memory(held.mem_bytes, held.nodes) : run->req_mem_bytes;
    /* With no record of the allocation, the request is the best that is known. */
    if (!row->values[SACCT_ALLOC_TRES]) {
        run->cpus = known_or(held.cpus, run->req_cpus);
        run->gpus = known_or(held.gpus, run->req_gpus);
    }
    run_set_assumed(run, known(run->cpus) && !known(held.cpus),
                    known(run->mem_bytes) && held.mem_bytes <= 0,
                    known(run->gpus) && !known(held.gpus));
    run_set_gpus(arena, run, known_or(held.gpus, run->gpus), held.gpu_types);
    if (run->gpus > 0 && !run->gpu_type && run->gpus == run->req_gpus)
        run->gpu_type = run->req_gpu_type;
    use_held_cpu_time(row, run);
    return 0;
}
