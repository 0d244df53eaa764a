/* The cluster at one moment. Everything in it belongs to the arena that it was read into. */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "model/node.h"
#include "model/policy.h"

/* Views ask only for the parts that they need, and a source may lack some. */
enum snapshot_part {
    SNAPSHOT_JOBS = 1 << 0,
    SNAPSHOT_NODES = 1 << 1,
    SNAPSHOT_RESERVATIONS = 1 << 2,
    SNAPSHOT_PARTITIONS = 1 << 3,
    SNAPSHOT_QOS = 1 << 4,
    SNAPSHOT_ASSOCIATIONS = 1 << 5,
    SNAPSHOT_QUOTAS = 1 << 8,

    /* Costly, and so no part of ALL: see request/matching.h and request/ranking_source.h. */
    SNAPSHOT_MATCHING = 1 << 6,
    SNAPSHOT_RANKING = 1 << 7,
    SNAPSHOT_LIVE = SNAPSHOT_JOBS | SNAPSHOT_NODES | SNAPSHOT_RESERVATIONS,
    SNAPSHOT_POLICY = SNAPSHOT_PARTITIONS | SNAPSHOT_QOS | SNAPSHOT_ASSOCIATIONS,
    SNAPSHOT_ALL = SNAPSHOT_LIVE | SNAPSHOT_POLICY | SNAPSHOT_QUOTAS,
};

struct snapshot {
    const char *scheduler; /* for people: "Slurm" */
    const char *version;
    const char *cluster;
    const char *caller; /* the user whose view this is */
    int64_t time;
    unsigned parts; /* those that were read */

    VECTOR(struct job) jobs;
    VECTOR(struct node) nodes;
    VECTOR(struct reservation) reservations;
    struct policy policy;
    const struct matching *matching; /* NULL unless it was asked for */
    const struct ranking *ranking;   /* likewise */

    text_list notes;    /* what is missing or uncertain, as whole sentences */
    text_list commands; /* the calls that were made */

    struct map nodes_by_name; /* filled by snapshot_link() */
};

/* Adds an initialised record. Its address holds until the next is added. */
struct job *snapshot_add_job(struct arena *arena, struct snapshot *snapshot);
struct node *snapshot_add_node(struct arena *arena, struct snapshot *snapshot);
void snapshot_note(struct arena *arena, struct snapshot *snapshot, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Sorts the nodes and ties jobs and nodes together. A reader that needs those ties may call it
 * once all records are added; calling it again does no harm. */
int snapshot_link(struct arena *arena, struct snapshot *snapshot, struct error *err);
/* Links, assesses the nodes and notes what does not add up. Whoever called the reader does this. */
int snapshot_finish(struct arena *arena, struct snapshot *snapshot, struct error *err);

/* NULL if there is none. */
struct node *snapshot_node(const struct snapshot *snapshot, const char *name);
