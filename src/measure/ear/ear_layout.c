#include "measure/ear/ear_layout.h"

#include "base/text.h"

#include <string.h>

enum {
    OLD_GPU_FIELDS = 5,
    GPU_SLOTS = 8,
    SOCKETS = 4,
    STALL_FIELDS = 3,
    CACHE_FIELDS = 17,
    DATE_FIELDS = 2, /* ELAPSED and DATE, which "-c no_file" leaves out */
};

enum release { RELEASE_5_1, RELEASE_5_2, RELEASE_6, RELEASES };

static int column_of(const text_list *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++) {
        if (text_equal(names->items[i], name))
            return (int)i;
    }
    return NO_COLUMN;
}

/* Whether a column is a measurement, and not an id, a name or a date. */
static bool ear_column_is_metric(const char *name)
{
    static const char others[] = "NODENAME,JOBNAME,ENERGY_TAG,POLICY,POLICY_TH,LEVEL,SIZE,"
                                 "LOOP_NEST_LEVEL,LOOP_SIZE,ITERATIONS,TIMESTAMP,ELAPSED,"
                                 "EARL_ENABLED,DCGMI_EVENTS_COUNT";

    return *name && !text_in_list(others, name) && !text_ends(name, "ID") &&
           !text_ends(name, "_TIME") && !text_ends(name, "DATE");
}

static void find_metrics(struct profile_set *set, struct ear_layout *layout)
{
    layout->metrics = ARENA_ARRAY(set->arena, struct metric_columns, set->metrics.count);
    for (size_t i = 0; i < set->metrics.count; i++) {
        const struct metric *metric = &set->metrics.items[i];
        const char *part = text_after(metric->name, "GPU_");

        layout->metrics[i].column = column_of(&layout->names, metric->name);
        for (int gpu = 0; gpu < MOST_GPUS; gpu++)
            layout->metrics[i].of_gpu[gpu] =
                part ? column_of(&layout->names, arena_printf(set->arena, "GPU%d_%s", gpu, part))
                     : NO_COLUMN;
    }
    VECTOR_EACH (name, layout->names) {
        if (ear_column_is_metric(*name) && column_of(&set->columns, *name) == NO_COLUMN)
            *VECTOR_PUSH(set->arena, set->columns) = *name;
    }
}

static void find_columns(struct profile_set *set, struct ear_layout *layout)
{
    const text_list *names = &layout->names;
    bool has_loops = column_of(names, "LOOPID") >= 0 || column_of(names, "ITER_TIME_SEC") >= 0 ||
                     column_of(names, "TIMESTAMP") >= 0;

    /* EAR 4.0 calls both TIME. */
    if (has_loops && column_of(names, "TIME_SEC") >= 0)
        names->items[column_of(names, "TIME_SEC")] = "ITER_TIME_SEC";
    layout->kind = has_loops ? RECORD_SAMPLE : RECORD_AVERAGE;
    layout->job = column_of(names, "JOBID");
    layout->step = column_of(names, "STEPID");
    layout->process = column_of(names, "APPID");
    layout->node = column_of(names, "NODENAME");
    layout->seconds = column_of(names, has_loops ? "TIMESTAMP" : "TIME_SEC");
    layout->job_name = column_of(names, "JOBNAME");
    layout->user = column_of(names, "USERID");
    layout->node_manager_power = column_of(names, "NODEMGR_DC_NODE_POWER_W");
    layout->node_manager_seconds = column_of(names, "NODEMGR_TIME_SEC");
    find_metrics(set, layout);
}

/* Releases whose GPU columns have no units also count the GPUs of averages from 1. */
static void read_old_gpus(struct arena *arena, const text_list *fields, struct ear_layout *layout)
{
    bool from_one = column_of(&layout->names, "GPU0_POWER_W") == NO_COLUMN;
    size_t first = 0, end = 0;
    int gpu;

    for (size_t i = 0; i < layout->names.count; i++) {
        const char *part = metric_of_gpu(layout->names.items[i], &gpu);

        if (!part)
            continue;
        if (strcasestr(fields->items[i], "POWER_W"))
            return;
        first = end ? first : i;
        end = i + 1;
    }
    for (size_t i = first; from_one && i < end; i++) {
        const char *part = metric_of_gpu(layout->names.items[i], &gpu);

        if (part)
            layout->names.items[i] = arena_printf(arena, "GPU%d_%s", gpu - 1, part);
    }
    layout->loose_gpus_first = first;
    layout->loose_gpus_end = end;
}

static int check_header(const text_list *fields, const struct ear_layout *layout, struct error *err)
{
    static const char *const needed[] = {"JOBID", "STEPID", "NODENAME"};
    int io = column_of(fields, "IO_MBS");

    if (io >= 0 && column_of(fields, "P.MPI") == io + 1 && column_of(fields, "GBS") == io + 2)
        return error_set(err, "its header does not match its rows: it lists the columns "
                              "IO_MBS;P.MPI;GBS, which EAR 4.0 wrote over values in the order "
                              "GBS;IO_MBS;P.MPI; correct the header to read it");
    for (size_t i = 0; i < ARRAY_LEN(needed); i++) {
        if (column_of(&layout->names, needed[i]) == NO_COLUMN)
            return error_set(err, "its header has no column %s", needed[i]);
    }
    return 0;
}

static bool has_heading(const text_list *fields, const char *part)
{
    VECTOR_EACH (field, *fields) {
        if (strcasestr(*field, part) && strlen(*field) <= strlen(part) + strlen(" \"\" "))
            return true;
    }
    return false;
}

int ear_layout_from_header(struct profile_set *set, const text_list *fields,
                           struct ear_layout *layout, struct error *err)
{
    struct ear_layout found = {0};

    if (has_heading(fields, "JOB-STEP"))
        return error_set(err, "it is eacct's summary table, which has no figures for each node; "
                              "save the job with 'eacct -j JOB -l -c FILE' and its loops with -r");
    if (fields->count < 3 || !(has_heading(fields, "STEP") || has_heading(fields, "NODENAME")))
        return 0;
    VECTOR_EACH (field, *fields)
        *VECTOR_PUSH(set->arena, found.names) = metric_name(set->arena, *field);
    if (column_of(&found.names, "STEPID") < 0 && column_of(&found.names, "NODENAME") < 0)
        return 0;
    while (!*found.names.items[found.names.count - 1])
        found.names.count--;
    if (check_header(fields, &found, err) < 0)
        return -1;
    read_old_gpus(set->arena, fields, &found);
    find_columns(set, &found);
    *layout = found;
    return 1;
}

static void add_names(struct arena *arena, text_list *names, const char *list)
{
    text_list items = text_split(arena, list, ' ');

    VECTOR_EACH (item, items)
        *VECTOR_PUSH(arena, *names) = *item;
}

static void add_unnamed(struct arena *arena, text_list *names, int count)
{
    while (count--)
        *VECTOR_PUSH(arena, *names) = "";
}

static text_list loop_names(struct arena *arena, enum release release, int gpus)
{
    text_list names = {0};
    text_list gpu_parts = text_split(
        arena, "POWER_W FREQ_KHZ MEM_FREQ_KHZ UTIL_PERC MEM_UTIL_PERC GFLOPS TEMP MEMTEMP", ' ');

    add_names(arena, &names,
              "JOBID STEPID APPID NODENAME AVG_CPUFREQ_KHZ AVG_IMCFREQ_KHZ DEF_FREQ_KHZ "
              "ITER_TIME_SEC CPI TPI MEM_GBS IO_MBS PERC_MPI DC_NODE_POWER_W DRAM_POWER_W "
              "PCK_POWER_W CYCLES INSTRUCTIONS");
    add_unnamed(arena, &names, release == RELEASE_6 ? STALL_FIELDS : 0);
    add_names(arena, &names, release == RELEASE_5_1 ? "GFLOPS" : "GFLOPS CPU_UTIL");
    add_names(arena, &names, "L1_MISSES L2_MISSES L3_MISSES");
    add_unnamed(arena, &names, release == RELEASE_6 ? CACHE_FIELDS : 0);
    add_names(arena, &names,
              "SPOPS_SINGLE SPOPS_128 SPOPS_256 SPOPS_512 "
              "DPOPS_SINGLE DPOPS_128 DPOPS_256 DPOPS_512");
    for (int socket = 0; socket < SOCKETS; socket++) {
        add_names(arena, &names, arena_printf(arena, "TEMP%d", socket));
        if (release == RELEASE_6)
            add_names(arena, &names,
                      arena_printf(arena, "CPU_POWER%d DRAM_POWER%d", socket, socket));
    }
    for (int gpu = 0; gpu < gpus; gpu++) {
        VECTOR_EACH (part, gpu_parts)
            *VECTOR_PUSH(arena, names) = arena_printf(arena, "GPU%d_%s", gpu, *part);
    }
    add_names(arena, &names, "LOOPID LOOP_NEST_LEVEL LOOP_SIZE TIMESTAMP ELAPSED DATE");
    return names;
}

bool ear_layout_from_count(struct profile_set *set, size_t fields, struct ear_layout *layout)
{
    for (enum release release = 0; release < RELEASES; release++) {
        for (int gpus = 0; gpus <= GPU_SLOTS; gpus += GPU_SLOTS) {
            text_list names = loop_names(set->arena, release, gpus);

            if (fields != names.count && fields != names.count - DATE_FIELDS)
                continue;
            names.count = fields;
            *layout = (struct ear_layout){.names = names, .was_assumed = true};
            find_columns(set, layout);
            return true;
        }
    }
    return false;
}

/* Drops the fields of GPUs that the header lacks, or adds empty ones for those that the row does.
 */
static bool fit_old_gpus(struct arena *arena, const struct ear_layout *layout, text_list *fields)
{
    size_t wanted = layout->names.count, tail = wanted - layout->loose_gpus_end, end;

    if (!layout->loose_gpus_end || fields->count < layout->loose_gpus_first + tail)
        return false;
    end = fields->count - tail;
    if ((end - layout->loose_gpus_first) % OLD_GPU_FIELDS)
        return false;
    while (fields->count < wanted)
        VECTOR_PUSH(arena, *fields);
    memmove(fields->items + layout->loose_gpus_end, fields->items + end,
            tail * sizeof(*fields->items));
    for (; end < layout->loose_gpus_end; end++)
        fields->items[end] = "";
    fields->count = wanted;
    return true;
}

bool ear_layout_fit(struct arena *arena, const struct ear_layout *layout, text_list *fields)
{
    while (fields->count > layout->names.count && !*fields->items[fields->count - 1])
        fields->count--;
    return fields->count == layout->names.count || fit_old_gpus(arena, layout, fields);
}
