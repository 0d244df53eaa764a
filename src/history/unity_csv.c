#include "history/unity_csv.h"

#include "base/text.h"
#include "schedulers/csv_runs.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define UNITY_COLUMNS(X)                                                                         \
    X(JobID)                                                                                     \
    X(ArrayID)                                                                                   \
    X(IsArray)                                                                                   \
    X(JobName) X(Account) X(User) X(QOS) X(Partition) X(Interactive) X(Preempted) X(Status)      \
        X(ExitCode) X(Constraints) X(SubmitTime) X(StartTime) X(EndTime) X(Elapsed) X(TimeLimit) \
            X(Nodes) X(NodeList) X(CPUs) X(GPUs) X(Memory) X(GPUType) X(GPUMemUsage)             \
                X(CPUMemUsage) X(GPUComputeUsage) X(CPUComputeUsage)
#define AS_CONSTANT(name) UNITY_##name,
#define AS_HEADING(name) #name,

enum { UNITY_COLUMNS(AS_CONSTANT) };
static const char *const headings[] = {UNITY_COLUMNS(AS_HEADING)};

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
    const char *interactive = csv_row_text(row, UNITY_Interactive);
    text_list constraints = list_items(row, UNITY_Constraints);
    enum truth is_array;

    if (csv_row_integer(row, UNITY_JobID, &run->job_number, err) < 0 ||
        (!text_equal(csv_row_text(row, UNITY_ArrayID), "-1") &&
         csv_row_integer(row, UNITY_ArrayID, &run->array_task, err) < 0) ||
        csv_row_truth(row, UNITY_IsArray, &is_array, err) < 0 ||
        csv_row_truth(row, UNITY_Preempted, &run->preempted, err) < 0)
        return -1;
    run->scheduler = "slurm";
    run->id = known(run->job_number) ? arena_printf(row->arena, "%" PRId64, run->job_number) : NULL;
    run->array_id = is_array == TRUTH_YES || known(run->array_task) ? run->job_number : UNKNOWN;
    run->name = csv_field(row->csv, row->columns[UNITY_JobName]);
    run->user = csv_row_text(row, UNITY_User);
    run->account = csv_row_text(row, UNITY_Account);
    run->partition = csv_row_text(row, UNITY_Partition);
    run->qos = csv_row_text(row, UNITY_QOS);
    run->application = text_equal(interactive, "non-interactive") ? NULL : interactive;
    if (csv_row_has(row, UNITY_Interactive))
        run->kind = run->application ? "interactive" : "batch";
    run->constraints = constraints.count ? text_join(row->arena, &constraints, ",") : NULL;
    run->state = csv_row_text(row, UNITY_Status);
    run->exit_code = text_equal(csv_row_text(row, UNITY_ExitCode), "SUCCESS") ? 0 : UNKNOWN;
    return 0;
}

static int read_times(const struct csv_row *row, struct run *run, struct error *err)
{
    struct run_times times = {.eligible = MOMENTS_OF(UNKNOWN)};
    int64_t limit_min;

    if (csv_row_time(row, UNITY_SubmitTime, &times.submit, err) < 0 ||
        csv_row_time(row, UNITY_StartTime, &times.start, err) < 0 ||
        csv_row_time(row, UNITY_EndTime, &times.end, err) < 0 ||
        csv_row_integer(row, UNITY_Elapsed, &run->elapsed_s, err) < 0 ||
        csv_row_integer(row, UNITY_TimeLimit, &limit_min, err) < 0)
        return -1;
    run->time_limit_s = known_product(limit_min, MINUTE_S);
    run_set_times(run, &times);
    return 0;
}

/* A map counts the types, and so does a list with an item for each GPU. */
static void read_gpu_types(const struct csv_row *row, struct run *run)
{
    bool is_map = text_starts(csv_row_text(row, UNITY_GPUType), "{");
    text_list items = list_items(row, UNITY_GPUType);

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
    text_list nodes = list_items(row, UNITY_NodeList);
    int64_t node_mib;

    if (csv_row_integer(row, UNITY_CPUs, &run->cpus, err) < 0 ||
        csv_row_integer(row, UNITY_GPUs, &run->gpus, err) < 0 ||
        csv_row_integer(row, UNITY_Memory, &node_mib, err) < 0)
        return -1;
    if (csv_row_has(row, UNITY_GPUs))
        run->gpus = known_or(run->gpus, 0);
    run->nodes = csv_row_text(row, UNITY_NodeList) ? (int64_t)nodes.count : UNKNOWN;
    run->node_list = csv_row_text(row, UNITY_Nodes);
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

    if (csv_row_number(row, UNITY_CPUComputeUsage, &cpu_pct, err) < 0 ||
        csv_row_integer(row, UNITY_CPUMemUsage, &run->mem_used_bytes, err) < 0 ||
        (run->gpus > 0 &&
         (csv_row_number(row, UNITY_GPUComputeUsage, &run->gpu_util_pct, err) < 0 ||
          csv_row_integer(row, UNITY_GPUMemUsage, &run->gpu_mem_used_bytes, err) < 0)))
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
