#include "import/unity_csv.h"

#include "base/text.h"
#include "schedulers/csv_runs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    JOB_ID,
    ARRAY_ID,
    IS_ARRAY,
    JOB_NAME,
    ACCOUNT,
    USER,
    QOS,
    PARTITION,
    INTERACTIVE,
    PREEMPTED,
    STATUS,
    EXIT_CODE,
    CONSTRAINTS,
    SUBMIT_TIME,
    START_TIME,
    END_TIME,
    ELAPSED,
    TIME_LIMIT,
    NODES,
    NODE_LIST,
    CPUS,
    GPUS,
    MEMORY,
    GPU_TYPE,
    GPU_MEM_USAGE,
    CPU_MEM_USAGE,
    GPU_COMPUTE_USAGE,
    CPU_COMPUTE_USAGE
};

static const char *const headings[] = {[JOB_ID] = "JobID",
                                       [ARRAY_ID] = "ArrayID",
                                       [IS_ARRAY] = "IsArray",
                                       [JOB_NAME] = "JobName",
                                       [ACCOUNT] = "Account",
                                       [USER] = "User",
                                       [QOS] = "QOS",
                                       [PARTITION] = "Partition",
                                       [INTERACTIVE] = "Interactive",
                                       [PREEMPTED] = "Preempted",
                                       [STATUS] = "Status",
                                       [EXIT_CODE] = "ExitCode",
                                       [CONSTRAINTS] = "Constraints",
                                       [SUBMIT_TIME] = "SubmitTime",
                                       [START_TIME] = "StartTime",
                                       [END_TIME] = "EndTime",
                                       [ELAPSED] = "Elapsed",
                                       [TIME_LIMIT] = "TimeLimit",
                                       [NODES] = "Nodes",
                                       [NODE_LIST] = "NodeList",
                                       [CPUS] = "CPUs",
                                       [GPUS] = "GPUs",
                                       [MEMORY] = "Memory",
                                       [GPU_TYPE] = "GPUType",
                                       [GPU_MEM_USAGE] = "GPUMemUsage",
                                       [CPU_MEM_USAGE] = "CPUMemUsage",
                                       [GPU_COMPUTE_USAGE] = "GPUComputeUsage",
                                       [CPU_COMPUTE_USAGE] = "CPUComputeUsage"};

/* From [m40], ['\'vram23\''], {"a100":2}, {a100=2} or ['a' 'b']: the items without quotes. */
static text_list list_items(const struct csv_row *row, size_t heading)
{
    const char *text = csv_row_text(row, heading);
    char *plain = arena_alloc(row->arena, text ? strlen(text) + 1 : 1), *out = plain;

    for (; text && *text; text++) {
        if (text_starts(text, "' '"))
            *out++ = ',';
        else if (!strchr("[]{}'\"\\", *text))
            *out++ = *text;
    }
    return text_split(row->arena, plain, ',');
}

static int read_identity(const struct csv_row *row, struct run *run, struct error *err)
{
    const char *interactive = csv_unguarded(csv_row_text(row, INTERACTIVE));
    text_list constraints = list_items(row, CONSTRAINTS);
    enum truth is_array;

    if (csv_row_integer(row, JOB_ID, &run->job_number, err) < 0 ||
        (!text_equal(csv_row_text(row, ARRAY_ID), "-1") &&
         csv_row_integer(row, ARRAY_ID, &run->array_task, err) < 0) ||
        csv_row_truth(row, IS_ARRAY, &is_array, err) < 0 ||
        csv_row_truth(row, PREEMPTED, &run->preempted, err) < 0)
        return -1;
    run->scheduler = "slurm";
    run->id = known(run->job_number) ? arena_printf(row->arena, "%" PRId64, run->job_number) : NULL;
    run->array_id = is_array == TRUTH_YES || known(run->array_task) ? run->job_number : UNKNOWN;
    run->name = csv_unguarded(csv_field(row->csv, row->columns[JOB_NAME]));
    run->user = csv_unguarded(csv_row_text(row, USER));
    run->account = csv_unguarded(csv_row_text(row, ACCOUNT));
    run->partition = csv_unguarded(csv_row_text(row, PARTITION));
    run->qos = csv_unguarded(csv_row_text(row, QOS));
    run->application = text_equal(interactive, "non-interactive") ? NULL : interactive;
    if (csv_row_has(row, INTERACTIVE))
        run->kind = run->application ? "interactive" : "batch";
    run->constraints = constraints.count ? text_join(row->arena, &constraints, ",") : NULL;
    run->state = csv_row_text(row, STATUS);
    run->exit_code = text_equal(csv_row_text(row, EXIT_CODE), "SUCCESS") ? 0 : UNKNOWN;
    return 0;
}

static int read_times(const struct csv_row *row, struct run *run, struct error *err)
{
    struct run_times times = {.eligible = MOMENTS_OF(UNKNOWN)};
    int64_t limit_min;

    if (csv_row_time(row, SUBMIT_TIME, &times.submit, err) < 0 ||
        csv_row_time(row, START_TIME, &times.start, err) < 0 ||
        csv_row_time(row, END_TIME, &times.end, err) < 0 ||
        csv_row_integer(row, ELAPSED, &run->elapsed_s, err) < 0 ||
        csv_row_integer(row, TIME_LIMIT, &limit_min, err) < 0)
        return -1;
    run->time_limit_s = known_product(limit_min, MINUTE_S);
    run_set_times(run, &times);
    return 0;
}

/* A map counts the types, and so does a list with an item for each GPU. */
static void read_gpu_types(const struct csv_row *row, struct run *run)
{
    bool is_map = text_starts(csv_row_text(row, GPU_TYPE), "{");
    text_list items = list_items(row, GPU_TYPE);

    VECTOR_EACH (item, items) {
        size_t length = is_map ? strcspn(*item, ":=") : strlen(*item);
        const char *type = text_trim(arena_strndup(row->arena, *item, length));
        const char *rest = *item + length + strspn(*item + length, ":= ");
        int64_t count = 1;

        run->gpu_type = run->gpu_type ? run->gpu_type : type;
        if (is_map ? integer_parse(rest, &count) == 0 && count > 0 && count <= INT32_MAX
                   : (int64_t)items.count == run->gpus)
            gpu_set_add(row->arena, &run->gpu_types, type, count);
    }
    if (run->gpu_types.count == 1)
        run->gpu_types = (gpu_set){0};
}

static int read_resources(const struct csv_row *row, struct run *run, struct error *err)
{
    text_list nodes = list_items(row, NODE_LIST);
    int64_t node_mib;

    if (csv_row_integer(row, CPUS, &run->cpus, err) < 0 ||
        csv_row_integer(row, GPUS, &run->gpus, err) < 0 ||
        csv_row_integer(row, MEMORY, &node_mib, err) < 0)
        return -1;
    if (csv_row_has(row, GPUS))
        run->gpus = known_or(run->gpus, 0);
    run->nodes = csv_row_text(row, NODE_LIST) ? (int64_t)nodes.count : UNKNOWN;
    run->node_list = csv_row_text(row, NODES);
    if (!run->node_list && nodes.count)
        run->node_list = text_join(row->arena, &nodes, ",");
    if (node_mib > 0)
        run->mem_bytes = run->req_mem_bytes =
            known_product(node_mib, MIB * (run->nodes > 0 ? run->nodes : 1));
    read_gpu_types(row, run);
    return 0;
}

static int read_use(const struct csv_row *row, struct run *run, struct error *err)
{
    double cpu_pct;

    if (csv_row_number(row, CPU_COMPUTE_USAGE, &cpu_pct, err) < 0 ||
        csv_row_integer(row, CPU_MEM_USAGE, &run->mem_used_bytes, err) < 0 ||
        (run->gpus > 0 && (csv_row_number(row, GPU_COMPUTE_USAGE, &run->gpu_util_pct, err) < 0 ||
                           csv_row_integer(row, GPU_MEM_USAGE, &run->gpu_mem_used_bytes, err) < 0)))
        return -1;
    if (known(run->cpus) && known(run->elapsed_s))
        run->cpu_time_s = cpu_pct / 100 * (double)run->cpus * (double)run->elapsed_s;
    run->cpu_source = isnan(cpu_pct) ? NULL : "unity";
    if (known(run->mem_used_bytes)) {
        run->mem_estimated = TRUTH_NO;
        run->mem_source = "unity";
    }
    if (known(run->gpu_mem_used_bytes) || !isnan(run->gpu_util_pct))
        run->gpu_source = "unity";
    return 0;
}

static int read_row(const struct csv_row *row, struct run *run, struct error *err)
{
    if (read_identity(row, run, err) < 0 || read_times(row, run, err) < 0 ||
        read_resources(row, run, err) < 0)
        return -1;
    return read_use(row, run, err);
}

int unity_read_csv(struct input *input, const struct reading *reading, struct run_sink *sink,
                   struct error *err)
{
    /* The marks are those of its headings that sacct does not have. */
    static const struct csv_layout layout = {
        "JobID", "SubmitTime,StartTime,EndTime,Status,GPUType,GPUMemUsage,GPUs,CPUs,IsArray",
        headings, ARRAY_LEN(headings), read_row};

    return csv_runs_read(&layout, NULL, input, reading, sink, err);
}
