#include "measure/ear/metric.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <string.h>

static const struct metric catalogue[] = {
    {"CPI", NULL, "cycles per instruction", FROM_COLUMN, true},
    {"MEM_GBS", "GB/s", "memory bandwidth of a node"},
    {"GFLOPS", "GFLOPS", "floating-point rate of a node's CPUs, all precisions together"},
    {"OI", "FLOP/B", "operational intensity: GFLOPS over MEM_GBS", FROM_INTENSITY},
    {"TPI", NULL, "memory transactions per instruction"},
    {"IO_MBS", "MiB/s", "file input and output of a node"},
    {"PERC_MPI", "%", "share of the time spent in MPI"},
    {"CPU_UTIL", "%", "CPU use, where one busy core is 100"},
    {"DC_NODE_POWER_W", "W", "power of a whole node, its GPUs included", FROM_COLUMN, true},
    {"PCK_POWER_W", "W", "power of a node's CPU packages", FROM_COLUMN, true},
    {"DRAM_POWER_W", "W", "power of a node's memory", FROM_COLUMN, true},
    {"AVG_CPUFREQ_KHZ", "GHz", "mean frequency of the cores", FROM_COLUMN, true},
    {"AVG_IMCFREQ_KHZ", "GHz", "mean frequency of the memory controller", FROM_COLUMN, true},
    {"DEF_FREQ_KHZ", "GHz", "default frequency of the cores", FROM_COLUMN, true},
    {"TIME_SEC", "s", "duration of the step", FROM_COLUMN, true},
    {"ITER_TIME_SEC", "s", "duration of one iteration, not the time between samples"},
    {"CYCLES", NULL, "cycles counted"},
    {"INSTRUCTIONS", NULL, "instructions counted"},
    {"L1_MISSES", NULL, "misses of the first-level cache"},
    {"L2_MISSES", NULL, "misses of the second-level cache"},
    {"L3_MISSES", NULL, "misses of the third-level cache"},
    {"SPOPS_SINGLE", NULL, "scalar operations in single precision"},
    {"SPOPS_128", NULL, "128-bit vector operations in single precision"},
    {"SPOPS_256", NULL, "256-bit vector operations in single precision"},
    {"SPOPS_512", NULL, "512-bit vector operations in single precision"},
    {"DPOPS_SINGLE", NULL, "scalar operations in double precision"},
    {"DPOPS_128", NULL, "128-bit vector operations in double precision"},
    {"DPOPS_256", NULL, "256-bit vector operations in double precision"},
    {"DPOPS_512", NULL, "512-bit vector operations in double precision"},
    {"GPU_UTIL_PERC", "%", "share of the time that a GPU was busy", FROM_GPU_MEAN},
    {"GPU_MEM_UTIL_PERC", "%", "activity of GPU memory, not how full it is", FROM_GPU_MEAN},
    {"GPU_POWER_W", "W", "GPU power", FROM_GPU_SUM, true},
    {"GPU_GFLOPS", "GFLOPS", "GPU floating-point rate", FROM_GPU_SUM},
    {"GPU_FREQ_KHZ", "GHz", "GPU frequency", FROM_GPU_MEAN, true},
    {"GPU_MEM_FREQ_KHZ", "GHz", "frequency of GPU memory", FROM_GPU_MEAN, true},
    {"GPU_TEMP", "C", "GPU temperature", FROM_GPU_MEAN, true},
    {"GPU_MEMTEMP", "C", "temperature of GPU memory", FROM_GPU_MEAN, true},
    {"GPU_SM_ACTIVE", NULL, "activity of GPU multiprocessors, from DCGM", FROM_GPU_MEAN},
    {"GPU_TENSOR_ACTIVE", NULL, "activity of tensor cores, from DCGM", FROM_GPU_MEAN},
    {"GPU_DRAM_ACTIVE", NULL, "activity of GPU memory, from DCGM", FROM_GPU_MEAN},
};

/* Each is followed by a socket's number. */
static const struct metric by_socket[] = {
    {"TEMP", "C", "temperature", FROM_COLUMN, true},
    {"CPU_POWER", "W", "CPU power", FROM_COLUMN, true},
    {"DRAM_POWER", "W", "memory power", FROM_COLUMN, true},
};

struct renaming {
    const char *olds, *name;
};

static const struct renaming columns[] = {
    {"NODE_ID", "NODENAME"},
    {"JOB_ID,JID", "JOBID"},
    {"STEP_ID", "STEPID"},
    {"USER_ID", "USERID"},
    {"APP_ID", "JOBNAME"},
    {"USER_ACC", "ACCOUNTID"},
    {"AVG_CPUFREQ", "AVG_CPUFREQ_KHZ"},
    {"AVG_IMCFREQ", "AVG_IMCFREQ_KHZ"},
    {"DEF_FREQ", "DEF_FREQ_KHZ"},
    {"TIME", "TIME_SEC"},
    {"GBS", "MEM_GBS"},
    {"P_MPI", "PERC_MPI"},
    {"DC_NODE_POWER", "DC_NODE_POWER_W"},
    {"DRAM_POWER", "DRAM_POWER_W"},
    {"PCK_POWER", "PCK_POWER_W"},
    {"CPU_GFLOPS", "GFLOPS"},
    {"INTENSITY", "OI"},
    {"FIRST_EVENT", "LOOPID"},
};

static const struct renaming gpu_columns[] = {
    {"POWER", "POWER_W"},
    {"FREQ", "FREQ_KHZ"},
    {"MEM_FREQ,MEMFREQ", "MEM_FREQ_KHZ"},
    {"UTIL", "UTIL_PERC"},
    {"MEM_UTIL,MEM_UTI,MEMUTIL", "MEM_UTIL_PERC"},
};

static const char *renamed(const struct renaming *renamings, size_t count, const char *old)
{
    for (size_t i = 0; i < count; i++) {
        if (text_in_list(renamings[i].olds, old))
            return renamings[i].name;
    }
    return NULL;
}

/* Capitals and digits, with one "_" for whatever is between them. */
static char *plain_spelling(struct arena *arena, const char *spelling)
{
    char *plain = arena_alloc(arena, strlen(spelling) + 1), *end = plain;

    for (; *spelling; spelling++) {
        if (isalnum((unsigned char)*spelling))
            *end++ = (char)toupper((unsigned char)*spelling);
        else if (end > plain && end[-1] != '_')
            *end++ = '_';
    }
    if (end > plain && end[-1] == '_')
        end[-1] = '\0';
    return plain;
}

const char *metric_of_gpu(const char *name, int *gpu)
{
    const char *rest = text_after(name, "GPU");
    int64_t number;

    if (!rest || digits_scan(&rest, &number) < 0 || number >= MOST_GPUS || *rest != '_')
        return NULL;
    *gpu = (int)number;
    return rest + 1;
}

/* GPU0_POWER and GPOWER0 are GPU0_POWER_W, and GPU_POWER is GPU_POWER_W. */
static const char *gpu_name(struct arena *arena, const char *plain)
{
    const char *number = text_after(plain, "GPU"), *part;
    size_t stem = strcspn(plain, "0123456789");

    if (number) {
        part = number + strspn(number, "0123456789");
        number = arena_strndup(arena, number, (size_t)(part - number));
        part += *part == '_';
    } else if (*plain == 'G' && plain[stem]) {
        number = plain + stem;
        part = arena_strndup(arena, plain + 1, stem - 1);
    } else {
        return NULL;
    }
    part = renamed(gpu_columns, ARRAY_LEN(gpu_columns), part);
    return part ? arena_printf(arena, "GPU%s_%s", number, part) : NULL;
}

const char *metric_name(struct arena *arena, const char *spelling)
{
    const char *plain = plain_spelling(arena, spelling);
    const char *name = renamed(columns, ARRAY_LEN(columns), plain);

    if (text_starts(plain, "SP_") || text_starts(plain, "DP_"))
        return arena_printf(arena, "%.2sOPS%s", plain, plain + 2);
    if (!name)
        name = gpu_name(arena, plain);
    return name ? name : plain;
}

static struct metric from_catalogue(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(catalogue); i++) {
        if (text_equal(catalogue[i].name, name))
            return catalogue[i];
    }
    return (struct metric){0};
}

static struct metric describe(struct arena *arena, const char *name)
{
    int gpu = 0;
    const char *part = metric_of_gpu(name, &gpu);
    struct metric metric = from_catalogue(part ? arena_printf(arena, "GPU_%s", part) : name);

    if (part && metric.meaning) {
        metric.origin = FROM_COLUMN;
        metric.meaning = arena_printf(arena, "%s: GPU %d", metric.meaning, gpu);
    } else if (metric.origin == FROM_GPU_MEAN || metric.origin == FROM_GPU_SUM) {
        metric.meaning = arena_printf(arena, "%s: the %s of a node's GPUs", metric.meaning,
                                      metric.origin == FROM_GPU_SUM ? "sum" : "mean");
    }
    for (size_t i = 0; i < ARRAY_LEN(by_socket); i++) {
        const char *socket = text_after(name, by_socket[i].name);

        if (socket && isdigit((unsigned char)*socket) && !socket[1]) {
            metric = by_socket[i];
            metric.meaning = arena_printf(arena, "%s: socket %s", metric.meaning, socket);
        }
    }
    return metric;
}

struct metric metric_named(struct arena *arena, const char *name)
{
    struct metric metric = describe(arena, name);
    bool is_frequency = text_ends(name, "_KHZ");

    metric.name = name;
    metric.label = arena_strndup(arena, name, strlen(name) - (is_frequency ? strlen("_KHZ") : 0));
    metric.unit = is_frequency ? "GHz" : metric.unit;
    metric.factor = is_frequency ? 1e-6 : 1;
    return metric;
}

text_list metric_catalogue(struct arena *arena)
{
    text_list names = {0};

    for (size_t i = 0; i < ARRAY_LEN(catalogue); i++)
        *VECTOR_PUSH(arena, names) = catalogue[i].name;
    return names;
}
