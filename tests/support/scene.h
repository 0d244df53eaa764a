/* A small cluster for unit tests, built by hand. Include unit.h first. */
#pragma once

#include "model/snapshot.h"
#include "schedulers/slurm/slurm.h"

enum { SCENE_NOW = 1000000 };

/* With 16 CPUs and 64 GiB, in the partition gpu. */
static inline struct node *scene_node(struct snapshot *scene, const char *name, const char *type,
                                      int64_t gpus)
{
    struct node *node = snapshot_add_node(arena, scene);
    gpu_set all = {0};

    gpu_set_add(arena, &all, type, gpus);
    node_set_gpus(arena, node, all, &(gpu_set){0});
    node_set_state(arena, node, "idle");
    node->name = name;
    node->partitions = "gpu";
    node->cpus = 16;
    node->mem_bytes = 64 * GIB;
    node->cpus_held = node->mem_held_bytes = 0;
    return node;
}

/* One of ann's, on one node with one CPU and 1 GiB. */
static inline struct job scene_request(const char *type, int64_t gpus)
{
    gpu_set types = {0};
    struct job job;

    job_init(&job);
    job_set_state(&job, "PENDING");
    gpu_set_add(arena, &types, type, gpus);
    job_set_gpus(arena, &job, gpus, types);
    job.user = "ann";
    job.account = "lab";
    job.partition = "gpu";
    job.nodes = job.cpus = 1;
    job.mem_bytes = GIB;
    return job;
}

static inline struct job *scene_wait(struct snapshot *scene, const char *id, const char *reason,
                                     struct job request)
{
    struct job *job = snapshot_add_job(arena, scene);

    *job = request;
    job->id = id;
    job->reason = reason;
    if (reason) {
        struct reason *typed = ARENA_NEW(arena, struct reason);

        *typed = slurm_read_reason(reason);
        job->typed_reason = typed;
    }
    return job;
}

/* Runs a request on the node that was added last, for HOURS more. */
static inline struct job *scene_run(struct snapshot *scene, const char *id, struct job request,
                                    int64_t hours)
{
    struct node *node = &scene->nodes.items[scene->nodes.count - 1];
    struct job *job = scene_wait(scene, id, NULL, request);

    job_set_state(job, "RUNNING");
    job->node_list = node->name;
    job->end_time = SCENE_NOW + hours * HOUR_S;
    VECTOR_EACH (entry, job->gpu_types)
        gpu_set_add(arena, &node->gpu_types_held, entry->type, entry->count);
    node->gpus_held += job->gpus;
    node->cpus_held += job->cpus;
    node->mem_held_bytes += job->mem_bytes;
    return job;
}

static inline void scene_finish(struct snapshot *scene)
{
    struct error err;

    scene->time = SCENE_NOW;
    scene->parts = SNAPSHOT_ALL;
    assert_int_equal(snapshot_finish(arena, scene, &err), 0);
}
