/* Starts the demo's jobs with the replay's engine: in order, each on the first nodes with room, and
 * letting small ones pass. So waits come from real contention, and no node is ever over-full. */
#include "base/text.h"
#include "demo/cluster.h"
#include "replay/replay.h"

/* As in the demo's QoS: 24 GPUs a user, and 8 nodes for long jobs. */
enum { MOST_USER_GPUS = 24, LONG_NODES = 8 };
/* Outages begin this long before the present. */
#define OUTAGE_S (9 * DAY_S)

static const struct replay_rules rules = {
    .is_exact = true, .cycle_s = 30, .patience_s = 12 * HOUR_S, .short_limit_s = 8 * HOUR_S};

/* Each rack has its own queue, and so has the course, on the first nodes of its rack. */
struct schedule {
    struct demo_cluster *cluster;
    enum hardware hardware;
    bool is_course;
    VECTOR(struct demo_job *) jobs;
    int *user_gpus; /* held at present */
};

static int first_node(const struct schedule *schedule)
{
    return schedule->hardware == L4 && !schedule->is_course ? DEMO_COURSE_NODES : 0;
}

static struct site site_of(struct arena *arena, const struct schedule *schedule)
{
    const struct rack *rack = &demo_racks[schedule->hardware];
    struct site site = {0};

    for (int i = first_node(schedule); i < (schedule->is_course ? DEMO_COURSE_NODES : rack->nodes);
         i++) {
        struct site_node *node =
            site_add_node(arena, &site,
                          &(struct node){.name = demo_node_name(arena, schedule->hardware, i),
                                         .features = i >= rack->nodes - LONG_NODES ? "long" : NULL,
                                         .cpus = rack->cpus,
                                         .mem_bytes = rack->mem_gib * GIB,
                                         .gpus = rack->gpus});

        if (demo_outage(schedule->hardware, i))
            node->life.until = 1 - OUTAGE_S;
    }
    *VECTOR_PUSH(arena, site.limits) = (struct site_limit){{.holder = "qos",
                                                            .name = "all",
                                                            .scope = "user",
                                                            .resource = "gpus",
                                                            .most = MOST_USER_GPUS},
                                                           ALWAYS};
    return site;
}

static struct work work_of(struct catalogue *catalogue, const struct demo_job *job)
{
    int64_t nodes = job->nodes;
    struct demand demand = {.constraints = text_equal(job->qos, "long") ? "long" : NULL,
                            .nodes = nodes,
                            .cpus = nodes * job->cpus,
                            .mem_bytes = nodes * job->mem_gib * GIB,
                            .gpus = nodes * job->gpus};
    struct order order = {
        catalogue_owner(catalogue, (struct owner){.user = job->person->name, .qos = "all"}),
        catalogue_demand(catalogue, demand),
        (int32_t)(job->length_s > job->limit_s ? job->length_s : job->limit_s)};

    return (struct work){job->submit_s, (int32_t)job->length_s, catalogue_order(catalogue, order)};
}

static void note_start(void *context, const struct replay_start *start)
{
    struct schedule *schedule = context;
    struct demo_job *job = schedule->jobs.items[start->job];

    job->start_s = start->time;
    for (int i = 0; i < job->nodes; i++) {
        struct demo_node *node;

        job->placed_on[i] = first_node(schedule) + start->nodes[i];
        if (!demo_job_runs(job))
            continue;
        node = &schedule->cluster->nodes[job->hardware][job->placed_on[i]];
        node->gpus_held += job->gpus;
        node->cpus_held += job->cpus;
        node->mem_held_gib += job->mem_gib;
        schedule->user_gpus[job->person - demo_people] += job->gpus;
    }
}

/* Gives the jobs that still wait the scheduler's word for it. */
static void name_reasons(const struct schedule *schedule)
{
    bool someone_lacks_room = false, someone_starves = false;

    VECTOR_EACH (item, schedule->jobs) {
        struct demo_job *job = *item;
        int gpus = schedule->user_gpus[job->person - demo_people] + job->gpus * job->nodes;

        if (known(job->start_s))
            continue;
        if (someone_starves && job->limit_s > rules.short_limit_s) {
            job->reason = "Priority";
        } else if (gpus > MOST_USER_GPUS) {
            job->reason = "QOSMaxGRESPerUser";
        } else if (text_in_list("course,long", job->qos)) {
            job->reason = "QOSGrpNodeLimit";
        } else {
            job->reason = someone_lacks_room ? "Priority" : "Resources";
            someone_lacks_room = true;
            someone_starves |= -job->submit_s > rules.patience_s;
        }
    }
}

static void schedule_jobs(struct demo_cluster *cluster, enum hardware hardware, bool is_course)
{
    struct arena *arena = arena_create();
    struct schedule schedule = {cluster, hardware, is_course,
                                .user_gpus = ARENA_ARRAY(arena, int, demo_people_count)};
    struct workload workload = {catalogue_create(arena), cluster->jobs.items[0].submit_s};
    struct site site = site_of(arena, &schedule);

    VECTOR_EACH (job, cluster->jobs) {
        if (job->hardware != hardware || job->blocked ||
            text_equal(job->qos, "course") != is_course)
            continue;
        *VECTOR_PUSH(arena, schedule.jobs) = job;
        *VECTOR_PUSH(arena, workload.jobs) = work_of(workload.catalogue, job);
    }
    replay_run(&(struct replay){setup_create(arena, &site, &workload), &rules, .until = 0,
                                .started = note_start, .context = &schedule});
    name_reasons(&schedule);
    arena_destroy(arena);
}

void demo_schedule_jobs(struct demo_cluster *cluster)
{
    for (enum hardware hardware = 0; hardware < HARDWARE_COUNT; hardware++)
        schedule_jobs(cluster, hardware, false);
    schedule_jobs(cluster, L4, true);
}
