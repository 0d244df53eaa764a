/* Slurm's output as people save it: scontrol show job and show node, and the JSON of both. */
#pragma once

#include "schedulers/saved.h"

extern const struct saved_reader slurm_saved_reader;

/* What either form says of a job's resources. Text is NULL where it says nothing. */
struct saved_resources {
    const char *allocated, *requested;                      /* lists of TRES */
    const char *per_job, *per_node, *per_task, *per_socket; /* of GRES */
    const char *detail;                                     /* the GRES held, over all nodes */
    int64_t tasks;
};

/* Once the job's state and its counts of nodes and CPUs are set. Returns the text that cannot be
 * read, or NULL. */
const char *saved_set_resources(struct arena *arena, const struct saved_resources *resources,
                                struct job *job);
/* GRES_USED and TRES_USED may be NULL. Returns as above. */
const char *saved_set_gres(struct arena *arena, struct node *node, const char *gres,
                           const char *gres_used, const char *tres_used);
/* Sets the id that users know, and the count of tasks. TASKS is "3" or "2-9%2". */
int saved_set_array_id(struct arena *arena, struct job *job, const char *array, const char *tasks);

int saved_read_text(struct arena *arena, const struct saved_file *file, struct snapshot *snapshot,
                    struct error *err);
int saved_read_json(struct arena *arena, const struct saved_file *file, struct snapshot *snapshot,
                    struct error *err);
