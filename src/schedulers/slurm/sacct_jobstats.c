#include "schedulers/slurm/sacct_jobstats.h"

#include "base/buffer.h"
#include "base/text.h"

#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

#define LARGEST_SUMMARY_BYTES (16 * MIB)
enum { UNPACK_STEP_BYTES = 4096 };

/* A new reference, or NULL. */
static json_t *unpack(struct arena *arena, const char *text)
{
    gsize length = 0;
    z_stream gzip = {.next_in = g_base64_decode_inplace(arena_strdup(arena, text), &length)};
    struct buffer json = {0};
    json_t *summary = NULL;
    int state;

    gzip.avail_in = (uInt)length;
    state = inflateInit2(&gzip, MAX_WBITS + 16);
    while (state == Z_OK && json.length < LARGEST_SUMMARY_BYTES) {
        gzip.next_out = (unsigned char *)buffer_reserve(&json, UNPACK_STEP_BYTES);
        gzip.avail_out = UNPACK_STEP_BYTES;
        state = inflate(&gzip, Z_NO_FLUSH);
        buffer_advance(&json, UNPACK_STEP_BYTES - gzip.avail_out);
    }
    if (state == Z_STREAM_END)
        summary = json_loadb(json.data, json.length, JSON_DECODE_INT_AS_REAL, NULL);
    inflateEnd(&gzip);
    buffer_free(&json);
    return summary;
}

static double real_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value) : NAN;
}

static int64_t whole_at(const json_t *object, const char *key)
{
    double value = real_at(object, key);

    return value < 1e18 ? llround(value) : UNKNOWN;
}

/* Each of the three objects may list other GPUs. */
static void read_gpus(struct arena *arena, const char *node, const json_t *figures, struct run *run)
{
    json_t *lists[] = {json_object_get(figures, "gpu_total_memory"),
                       json_object_get(figures, "gpu_used_memory"),
                       json_object_get(figures, "gpu_utilization")};
    const char *gpu;
    json_t *unused;

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        json_object_foreach (lists[i], gpu, unused) {
            if (i > 0 && (json_object_get(lists[0], gpu) || json_object_get(lists[i - 1], gpu)))
                continue;
            *VECTOR_PUSH(arena, run->gpu_use) =
                (struct gpu_use){node, arena_strdup(arena, gpu), real_at(lists[2], gpu),
                                 whole_at(lists[0], gpu), whole_at(lists[1], gpu)};
        }
    }
}

/* A sum counts only if every node of the job has its part, and a zero does not beat a value. */
static void sum_nodes(struct run *run)
{
    struct node_use sum = {0};

    if (!run->node_use.count || (int64_t)run->node_use.count < run->nodes)
        return;
    VECTOR_EACH (node, run->node_use) {
        sum.cpus = known_sum(sum.cpus, node->cpus);
        sum.cpu_time_s += node->cpu_time_s;
        sum.mem_bytes = known_sum(sum.mem_bytes, node->mem_bytes);
        sum.mem_used_bytes = known_sum(sum.mem_used_bytes, node->mem_used_bytes);
    }
    run->nodes = known_or(run->nodes, (int64_t)run->node_use.count);
    run->cpus = known_or(run->cpus, sum.cpus);
    run->mem_bytes = known_or(run->mem_bytes, sum.mem_bytes);
    if (sum.cpu_time_s > 0 || (sum.cpu_time_s == 0 && !(run->cpu_time_s > 0))) {
        run->cpu_time_s = sum.cpu_time_s;
        run->cpu_source = "jobstats";
        run->cpu_cover_pct = 100;
    }
    if (sum.mem_used_bytes > 0 || (sum.mem_used_bytes == 0 && run->mem_used_bytes <= 0)) {
        run->fullest_node_bytes = UNKNOWN;
        run->mem_used_bytes = sum.mem_used_bytes;
        run->mem_estimated = TRUTH_NO;
        run->mem_source = "jobstats";
        run->mem_cover_pct = 100;
    }
}

/* The GPUs that have figures stand for all, except that their zeros prove nothing of the rest. */
static void sum_gpus(struct run *run)
{
    int64_t gpus = known_or(run->gpus, (int64_t)run->gpu_use.count);
    int64_t with_util = 0, with_mem = 0, used_bytes = 0, total_bytes = 0;
    double util_pct = 0;

    VECTOR_EACH (gpu, run->gpu_use) {
        if (!isnan(gpu->util_pct)) {
            with_util++;
            util_pct += gpu->util_pct;
        }
        if (known(gpu->mem_used_bytes)) {
            with_mem++;
            used_bytes = known_sum(used_bytes, gpu->mem_used_bytes);
            total_bytes = known_sum(total_bytes, gpu->mem_bytes);
        }
    }
    with_util = util_pct > 0 || with_util >= gpus ? with_util : 0;
    with_mem = used_bytes > 0 || with_mem >= gpus ? with_mem : 0;
    if ((!with_util && !with_mem) ||
        (util_pct == 0 && used_bytes <= 0 && run->gpu_mem_used_bytes > 0))
        return;
    run->gpu_source = "jobstats";
    run->gpu_cover_pct = fmin(
        100 * (double)(with_util && with_mem ? MIN(with_util, with_mem) : with_util + with_mem) /
            (double)gpus,
        100);
    run->gpu_util_pct = with_util ? util_pct / (double)with_util : NAN;
    run->gpu_mem_used_bytes = with_mem ? used_bytes : UNKNOWN;
    if (with_mem)
        run->gpu_mem_bytes = total_bytes > 0 ? total_bytes : UNKNOWN;
}

/* It was made while the job ran, or for an earlier run of it. */
static bool is_of_a_part(const json_t *summary, const struct run *run)
{
    return real_at(summary, "total_time") < 0.9 * (double)run->elapsed_s - MINUTE_S;
}

void jobstats_apply(struct arena *arena, const char *comment, struct run *run)
{
    const char *start = comment ? strstr(comment, "JS1:H4s") : NULL, *name;
    json_t *summary = start ? unpack(arena, start + strlen("JS1:")) : NULL, *figures;

    if (!summary || is_of_a_part(summary, run)) {
        json_decref(summary);
        return;
    }
    json_object_foreach (json_object_get(summary, "nodes"), name, figures) {
        const char *node = arena_strdup(arena, name);
        struct node_use use = {node, whole_at(figures, "cpus"), real_at(figures, "total_time"),
                               whole_at(figures, "total_memory"), whole_at(figures, "used_memory")};

        if (use.cpu_time_s > 0 && use.mem_used_bytes == 0) /* nothing works without memory */
            use.mem_used_bytes = UNKNOWN;
        *VECTOR_PUSH(arena, run->node_use) = use;
        read_gpus(arena, node, figures, run);
    }
    run->elapsed_s = known_or(run->elapsed_s, whole_at(summary, "total_time"));
    if (!known(run->gpus))
        run_set_gpus(arena, run, whole_at(summary, "gpus"), (gpu_set){0});
    json_decref(summary);
    sum_nodes(run);
    sum_gpus(run);
}
