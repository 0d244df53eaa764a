/* The demo's year, as sacct -P would print it at a site that runs Jobstats. */
#include "base/text.h"
#include "demo/cluster.h"
#include "demo/profiles.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#define ZLIB_CONST
#include <glib.h>
#include <zlib.h>

/* A small gzip window, as the summaries are short and there are many. */
enum { GZIP_WINDOW_BITS = 16 + 9, GZIP_MEMORY_LEVEL = 1, CORE_WATTS = 4 };

struct printer {
    const struct demo_cluster *cluster;
    struct arena *scratch;
    z_stream gzip;
    struct buffer *out;
};

static double node_cpu_time_s(const struct demo_job *job, int node)
{
    return node < job->busy_nodes ? job->cpu_use * job->cpus * (double)job->length_s : 0;
}

static int64_t node_mem_used_bytes(const struct demo_job *job, int node)
{
    return node < job->busy_nodes ? llround(job->mem_use * job->mem_gib * (double)GIB) : 4 * MIB;
}

/* NAN for a GPU that the job leaves alone. */
static double gpu_util_pct(const struct demo_job *job, int node, int gpu)
{
    struct demo_profile profile;

    if (demo_profile_of(job, &profile))
        return profile.gpu_util_pct[gpu] > 0 ? round(10 * profile.gpu_util_pct[gpu]) / 10 : NAN;
    return node * job->gpus + gpu < job->busy_gpus ? round(100 * job->gpu_use) : NAN;
}

/* "KEY":{"0":BUSY,"1":BUSY,"2":IDLE} */
static void add_by_gpu(struct buffer *json, const struct demo_job *job, int node, const char *key,
                       int64_t busy, int64_t idle)
{
    buffer_printf(json, ",\"%s\":", key);
    for (int gpu = 0; gpu < job->gpus; gpu++)
        buffer_printf(json, "%c\"%d\":%" PRId64, gpu ? ',' : '{', gpu,
                      isnan(gpu_util_pct(job, node, gpu)) ? idle : busy);
    buffer_add_char(json, '}');
}

static void add_utilization(struct buffer *json, const struct demo_job *job, int node)
{
    buffer_add_text(json, ",\"gpu_utilization\":");
    for (int gpu = 0; gpu < job->gpus; gpu++)
        buffer_printf(json, "%c\"%d\":%g", gpu ? ',' : '{', gpu,
                      fmax(gpu_util_pct(job, node, gpu), 0));
    buffer_add_char(json, '}');
}

static const char *summary_json(struct arena *arena, const struct demo_job *job)
{
    int64_t gpu_bytes = demo_racks[job->hardware].gpu_gib * GIB;
    int64_t driver_bytes = 284 * MIB + gpu_bytes / GIB * 6 * MIB; /* 764 MiB of an idle A100 */
    struct buffer json = {0};

    buffer_printf(&json, "{\"total_time\":%" PRId64 ",\"gpus\":%d,\"nodes\":", job->length_s,
                  job->gpus * job->nodes);
    for (int node = 0; node < job->nodes; node++) {
        buffer_printf(&json,
                      "%c\"%s\":{\"cpus\":%d,\"total_time\":%lld,\"total_memory\":%" PRId64
                      ",\"used_memory\":%" PRId64,
                      node ? ',' : '{', demo_node_name(arena, job->hardware, job->placed_on[node]),
                      job->cpus, llround(node_cpu_time_s(job, node)), job->mem_gib * GIB,
                      node_mem_used_bytes(job, node));
        if (job->gpus) {
            add_by_gpu(&json, job, node, "gpu_total_memory", gpu_bytes, gpu_bytes);
            add_by_gpu(&json, job, node, "gpu_used_memory",
                       llround(job->gpu_mem_use * (double)gpu_bytes), driver_bytes);
            add_utilization(&json, job, node);
        }
        buffer_add_char(&json, '}');
    }
    buffer_add_text(&json, "}}");
    return buffer_finish(&json, arena);
}

static void add_summary(struct printer *printer, const struct demo_job *job)
{
    const char *json = summary_json(printer->scratch, job);
    size_t room = deflateBound(&printer->gzip, strlen(json)) + 64;
    unsigned char *packed = arena_alloc(printer->scratch, room);

    buffer_add_text(printer->out, "JS1:");
    if (job->length_s < MINUTE_S) {
        buffer_add_text(printer->out, "Short");
        return;
    }
    deflateReset(&printer->gzip);
    printer->gzip.next_in = (const unsigned char *)json;
    printer->gzip.avail_in = (uInt)strlen(json);
    printer->gzip.next_out = packed;
    printer->gzip.avail_out = (uInt)room;
    deflate(&printer->gzip, Z_FINISH);
    char *encoded = g_base64_encode(packed, printer->gzip.total_out);

    buffer_add_text(printer->out, encoded);
    g_free(encoded);
}

static int64_t energy_j(const struct demo_job *job)
{
    int gpus = job->gpus * job->nodes, busy = job->busy_gpus < gpus ? job->busy_gpus : gpus;
    double gpu_watts =
        demo_racks[job->hardware].gpu_watts * (0.15 * gpus + 0.85 * busy * job->gpu_use);
    struct demo_profile profile;

    if (demo_profile_of(job, &profile))
        return llround(profile.energy_j);
    return llround((gpu_watts + CORE_WATTS * job->cpus * job->nodes) * (double)job->length_s);
}

/* The fields from State to ElapsedRaw. */
static const char *course_of(const struct printer *printer, const struct demo_job *job)
{
    int64_t now = printer->cluster->now, submit = now + job->submit_s;

    if (!known(job->start_s))
        return arena_printf(
            printer->scratch, "PENDING|0:0|%" PRId64 "|%s|Unknown|Unknown|0", submit,
            job->blocked ? "Unknown" : arena_printf(printer->scratch, "%" PRId64, submit));
    if (demo_job_runs(job))
        return arena_printf(printer->scratch,
                            "RUNNING|0:0|%" PRId64 "|%" PRId64 "|%" PRId64 "|Unknown|%" PRId64,
                            submit, submit, now + job->start_s, -job->start_s);
    return arena_printf(printer->scratch,
                        "%s|%d:0|%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64 "|%" PRId64,
                        job->final_state, text_equal(job->final_state, "FAILED"), submit, submit,
                        now + job->start_s, now + job->start_s + job->length_s, job->length_s);
}

static const char *constraint_of(struct arena *arena, const struct demo_job *job)
{
    text_list features = {0};

    if (job->gpus && job->id % 3 == 0)
        *VECTOR_PUSH(arena, features) =
            arena_printf(arena, "vram%d", demo_racks[job->hardware].gpu_gib);
    if (job->hardware == L4 && !text_equal(job->qos, "course"))
        *VECTOR_PUSH(arena, features) = DEMO_RESEARCH_FEATURE;
    return text_join(arena, &features, "&");
}

static void print_job(struct printer *printer, const struct demo_job *job)
{
    struct arena *arena = printer->scratch;
    const char *id = demo_job_id(arena, job), *nodes = demo_job_nodes(arena, job),
               *tres = demo_job_tres(arena, job);
    const char *course = course_of(printer, job),
               *step = text_equal(job->name, "interactive") ? "interactive" : "batch";
    const char *constraint = constraint_of(arena, job);
    int64_t cpu_s = llround(node_cpu_time_s(job, 0) * fmin(job->nodes, job->busy_nodes));
    const char *cpu_time =
        arena_printf(arena, "%" PRId64 "-%02" PRId64 ":%02" PRId64 ":%02" PRId64, cpu_s / DAY_S,
                     cpu_s % DAY_S / HOUR_S, cpu_s % HOUR_S / MINUTE_S, cpu_s % MINUTE_S);

    buffer_printf(printer->out,
                  "%s|%" PRId64 "|" DEMO_CLUSTER "|%s|%s|%s|%s|%s|%" PRId64 "|%s||%s|%s|%s|", id,
                  job->id, job->person->name, job->person->account, job->qos, job->partition,
                  course, job->limit_s / MINUTE_S, *nodes ? nodes : "None assigned", constraint,
                  tres, *nodes ? tres : "");
    if (!known(job->start_s) || demo_job_runs(job)) {
        buffer_printf(printer->out, "00:00:00||||%s\n", job->name);
        return;
    }
    buffer_printf(printer->out, "%s||%" PRId64 "|", cpu_time, energy_j(job));
    add_summary(printer, job);
    buffer_printf(printer->out, "|%s\n", job->name);
    buffer_printf(printer->out,
                  "%s.%s|%" PRId64 ".%s|" DEMO_CLUSTER "||%s|||%s||%s|%d|||%s|%s|%" PRId64
                  "|||%s\n",
                  id, step, job->id, step, job->person->account, course, nodes, job->nodes, tres,
                  cpu_time, node_mem_used_bytes(job, 0), step);
}

void demo_print_history(const struct demo_cluster *cluster, struct buffer *out)
{
    struct printer printer = {.cluster = cluster, .scratch = arena_create(), .out = out};

    deflateInit2(&printer.gzip, Z_NO_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    buffer_add_text(
        out,
        "JobID|JobIDRaw|Cluster|User|Account|QOS|Partition|State|ExitCode|Submit|Eligible|Start|"
        "End|"
        "ElapsedRaw|TimelimitRaw|NodeList|NTasks|Constraints|ReqTRES|AllocTRES|TotalCPU|MaxRSS|"
        "ConsumedEnergyRaw|AdminComment|JobName\n");
    VECTOR_EACH (job, cluster->jobs) {
        arena_reset(printer.scratch);
        print_job(&printer, job);
    }
    deflateEnd(&printer.gzip);
    arena_destroy(printer.scratch);
}
