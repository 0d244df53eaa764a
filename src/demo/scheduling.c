/* Starts the demo's jobs as a scheduler would: in order, each on the first nodes with room, and
 * letting small ones pass. So waits come from real contention, and no node is ever over-full. */
#include "base/text.h"
#include "demo/cluster.h"

/* As in the demo's QoS: 24 GPUs a user, 2 nodes for the course and 8 for long jobs. */
enum { MOST_USER_GPUS = 24, COURSE_NODES = 2, LONG_NODES = 8, CYCLE_S = 30 };
/* Outages begin this long before the present, and a job that has waited this long is not passed. */
#define OUTAGE_S (9 * DAY_S)
#define STARVING_S (12 * HOUR_S)

typedef VECTOR(struct demo_job *) demo_job_list;

struct schedule {
    struct demo_cluster *cluster;
    enum hardware hardware;
    int64_t now_s;
    demo_job_list waiting, running;
    int *user_gpus;
};

static bool may_use(const struct schedule *schedule, const struct demo_job *job, int node)
{
    const struct rack *rack = &demo_racks[job->hardware];
    const struct demo_node *used = &schedule->cluster->nodes[job->hardware][node];

    if (schedule->now_s > -OUTAGE_S && demo_outage(job->hardware, node))
        return false;
    if (job->hardware == L4 && (node < COURSE_NODES) != text_equal(job->qos, "course"))
        return false;
    if (text_equal(job->qos, "long") && node < rack->nodes - LONG_NODES)
        return false;
    return used->gpus_held + job->gpus <= rack->gpus && used->cpus_held + job->cpus <= rack->cpus &&
           used->mem_held_gib + job->mem_gib <= rack->mem_gib;
}

/* SIGN is 1 to take the job's resources, and -1 to give them back. */
static void account(struct schedule *schedule, const struct demo_job *job, int sign)
{
    for (int i = 0; i < job->nodes; i++) {
        struct demo_node *node = &schedule->cluster->nodes[job->hardware][job->placed_on[i]];

        node->gpus_held += sign * job->gpus;
        node->cpus_held += sign * job->cpus;
        node->mem_held_gib += sign * job->mem_gib;
        schedule->user_gpus[job->person - demo_people] += sign * job->gpus;
    }
}

/* Returns why it cannot start, or NULL once it has. */
static const char *try_start(struct schedule *schedule, struct demo_job *job)
{
    int found = 0;

    if (schedule->user_gpus[job->person - demo_people] + job->gpus * job->nodes > MOST_USER_GPUS)
        return "QOSMaxGRESPerUser";
    for (int node = 0; node < demo_racks[job->hardware].nodes && found < job->nodes; node++) {
        if (may_use(schedule, job, node))
            job->placed_on[found++] = node;
    }
    if (found < job->nodes)
        return text_in_list("course,long", job->qos) ? "QOSGrpNodeLimit" : "Resources";
    job->start_s = schedule->now_s;
    account(schedule, job, 1);
    *VECTOR_PUSH(schedule->cluster->arena, schedule->running) = job;
    return NULL;
}

static void start_jobs(struct schedule *schedule)
{
    bool someone_lacks_room = false, someone_starves = false;
    size_t kept = 0;

    VECTOR_EACH (item, schedule->waiting) {
        struct demo_job *job = *item;

        job->reason =
            someone_starves && job->limit_s > 8 * HOUR_S && !text_equal(job->qos, "course")
                ? "Priority"
                : try_start(schedule, job);
        if (text_equal(job->reason, "Resources")) {
            job->reason = someone_lacks_room ? "Priority" : "Resources";
            someone_lacks_room = true;
            someone_starves |= schedule->now_s - job->submit_s > STARVING_S;
        }
        if (job->reason)
            schedule->waiting.items[kept++] = job;
    }
    schedule->waiting.count = kept;
}

/* Returns when the next one ends. */
static int64_t end_jobs(struct schedule *schedule)
{
    int64_t next_s = INT64_MAX;
    size_t kept = 0;

    VECTOR_EACH (item, schedule->running) {
        int64_t end_s = (*item)->start_s + (*item)->length_s;

        if (end_s <= schedule->now_s) {
            account(schedule, *item, -1);
        } else {
            schedule->running.items[kept++] = *item;
            next_s = end_s < next_s ? end_s : next_s;
        }
    }
    schedule->running.count = kept;
    return next_s;
}

static void schedule_rack(struct schedule *schedule)
{
    struct demo_job *next = schedule->cluster->jobs.items,
                    *end = next + schedule->cluster->jobs.count;

    for (schedule->now_s = next->submit_s / CYCLE_S * CYCLE_S;;) {
        int64_t event_s;

        end_jobs(schedule);
        for (; next < end &&
               (next->hardware != schedule->hardware || next->submit_s <= schedule->now_s);
             next++) {
            if (next->hardware == schedule->hardware && !next->blocked)
                *VECTOR_PUSH(schedule->cluster->arena, schedule->waiting) = next;
        }
        start_jobs(schedule);
        if (schedule->now_s == 0)
            return;
        event_s = end_jobs(schedule);
        if (next < end && next->submit_s < event_s)
            event_s = next->submit_s;
        /* Below zero, division rounds up: to the first cycle that sees the event. */
        schedule->now_s = event_s < 0 ? event_s / CYCLE_S * CYCLE_S : 0;
    }
}

void demo_schedule_jobs(struct demo_cluster *cluster)
{
    for (enum hardware hardware = 0; hardware < HARDWARE_COUNT; hardware++) {
        int *user_gpus = ARENA_ARRAY(cluster->arena, int, demo_people_count);

        schedule_rack(
            &(struct schedule){.cluster = cluster, .hardware = hardware, .user_gpus = user_gpus});
    }
}
