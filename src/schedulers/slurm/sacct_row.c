#include "schedulers/slurm/sacct_row.h"

#include "base/text.h"
#include "model/job.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define AS_NAME(constant, name) name,
static const char *const field_names[] = {SACCT_FIELDS(AS_NAME)};

enum sacct_field sacct_field_named(const char *heading)
{
    enum sacct_field field = 0;

    while (field < SACCT_FIELD_COUNT && strcasecmp(field_names[field], heading) != 0)
        field++;
    return field;
}

/* The first of two fields that say the same, if the input has it. */
static enum sacct_field either(const struct sacct_row *row, enum sacct_field first,
                               enum sacct_field second)
{
    return row->values[first] ? first : second;
}

bool sacct_row_is_step(const struct sacct_row *row)
{
    return strchr(row->values[either(row, SACCT_ID, SACCT_RAW_ID)], '.') != NULL;
}

static int invalid(const struct sacct_row *row, enum sacct_field field, struct error *err)
{
    return error_set(err, "invalid %s '%.80s'", field_names[field], row->values[field]);
}

static int read_identity(struct arena *arena, const struct sacct_row *row, struct run *run,
                         struct error *err)
{
    const char *const *values = row->values;
    const char *state = slurm_text(values[SACCT_STATE]), *exit = values[SACCT_EXIT_CODE];
    enum sacct_field id = either(row, SACCT_ID, SACCT_RAW_ID);

    if (!isdigit((unsigned char)*values[id]) || run_set_id(run, values[id]) < 0)
        return invalid(row, id, err);
    run->scheduler = "slurm";
    run->source_id = slurm_text(values[SACCT_RAW_ID]) ? values[SACCT_RAW_ID] : run->id;
    integer_parse(run->source_id, &run->job_number);
    run->cluster = slurm_text(values[SACCT_CLUSTER]);
    run->name = values[SACCT_NAME];
    run->user = slurm_text(values[SACCT_USER]);
    run->account = slurm_text(values[SACCT_ACCOUNT]);
    run->partition = slurm_text(values[SACCT_PARTITION]);
    run->qos = slurm_text(values[SACCT_QOS]);
    run->node_list = slurm_text(values[SACCT_NODE_LIST]);
    if (state) {
        run->state = arena_strndup(arena, state, strcspn(state, " ")); /* "CANCELLED by 5001" */
        run->preempted = text_equal(run->state, "PREEMPTED") ? TRUTH_YES : TRUTH_NO;
    }
    if (exit && digits_scan(&exit, &run->exit_code) == 0 && *exit == ':')
        integer_parse(exit + 1, &run->exit_signal);
    return 0;
}

static int read_times(const struct sacct_row *row, struct run *run, struct error *err)
{
    int64_t *const times[] = {&run->submit_time, &run->eligible_time, &run->start_time,
                              &run->end_time};
    enum sacct_field elapsed = either(row, SACCT_ELAPSED_RAW, SACCT_ELAPSED);
    enum sacct_field limit = either(row, SACCT_TIME_LIMIT_RAW, SACCT_TIME_LIMIT);

    for (enum sacct_field field = SACCT_SUBMIT; field <= SACCT_END; field++) {
        if (slurm_time(row->values[field], times[field - SACCT_SUBMIT]) < 0)
            return invalid(row, field, err);
    }
    if (slurm_duration(row->values[elapsed], 1, &run->elapsed_s) < 0)
        return invalid(row, elapsed, err);
    if (slurm_duration(row->values[limit], MINUTE_S, &run->time_limit_s) < 0)
        return invalid(row, limit, err);
    if (text_equal(run->state, "PENDING") || job_state_phase(run->state) == JOB_HOLDING) {
        if (!text_equal(run->state, "RESIZING"))
            run->end_time = UNKNOWN; /* only a forecast */
    }
    if (!known(run->elapsed_s) && known(run->start_time) && run->end_time >= run->start_time)
        run->elapsed_s = run->end_time - run->start_time;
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
    return (values[SACCT_START] && !known(run->start_time)) ||
           text_equal(values[SACCT_NODE_LIST], "None assigned");
}

static int read_resources(struct arena *arena, const struct sacct_row *row, struct run *run,
                          struct error *err)
{
    enum sacct_field cpus = either(row, SACCT_ALLOC_CPUS, SACCT_CPUS);
    struct tres asked, held;

    if (tres_parse(arena, row->values[SACCT_REQ_TRES], &asked) < 0)
        return invalid(row, SACCT_REQ_TRES, err);
    if (tres_parse(arena, row->values[SACCT_ALLOC_TRES], &held) < 0)
        return invalid(row, SACCT_ALLOC_TRES, err);
    if (slurm_count(row->values[cpus], &run->cpus) < 0)
        return invalid(row, cpus, err);
    if (slurm_count(row->values[SACCT_NODES], &run->nodes) < 0)
        return invalid(row, SACCT_NODES, err);
    run->req_nodes = asked.nodes;
    run->req_cpus = asked.cpus;
    run->req_mem_bytes = asked.mem_bytes;
    if (slurm_text(row->values[SACCT_REQ_TRES]))
        run->req_gpus = known_or(asked.gpus, gpu_set_total(&asked.gpu_types));
    run->req_gpu_type = asked.gpu_types.count ? asked.gpu_types.items[0].type : NULL;

    if (never_started(row, run)) {
        run->start_time = UNKNOWN;
        run->elapsed_s = run->nodes = run->cpus = run->mem_bytes = 0;
        run_set_gpus(arena, run, 0, (gpu_set){0});
        return 0;
    }
    run->nodes = known_or(held.nodes, run->nodes);
    run->cpus = known_or(held.cpus, run->cpus);
    run->mem_bytes = held.mem_bytes;
    if (slurm_text(row->values[SACCT_ALLOC_TRES]))
        run_set_gpus(arena, run, known_or(held.gpus, 0), held.gpu_types);
    return 0;
}

int sacct_row_read(struct arena *arena, const struct sacct_row *row, struct run *run,
                   struct error *err)
{
    run_init(run);
    if (read_identity(arena, row, run, err) < 0 || read_times(row, run, err) < 0)
        return -1;
    return read_resources(arena, row, run, err);
}
