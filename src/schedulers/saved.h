/* A snapshot from files of a scheduler's own output, each told by its content. */
#pragma once

#include "schedulers/scheduler.h"

struct saved_file {
    const char *path;
    char *text; /* with "\n" for line ends; may be cut up in place */
    size_t length;
};

typedef VECTOR(struct saved_file) saved_files;

struct saved_reader {
    /* TEXT starts with its first word. */
    bool (*recognises)(const char *text);
    /* Sets snapshot->parts, and snapshot->time if the files tell it. Errors name the file. */
    int (*read)(struct arena *arena, const saved_files *files, struct snapshot *snapshot,
                struct error *err);
    bool takes_empty_files; /* the scheduler prints nothing for an empty queue */
    /* For an imitator: whether text that passes for the other's may be its own. */
    bool (*may_be_own)(const char *text);
};

/* The scheduler whose output starts with TEXT, or NULL. */
const struct scheduler *saved_output_of(const char *text);

/* A finished snapshot. SCHEDULER is a name, or NULL to go by the content. A folder stands for the
 * files in it. Without a time in the files, it is that of their last change. */
int saved_snapshot(struct arena *arena, const text_list *paths, const char *scheduler, int64_t now,
                   struct snapshot *snapshot, struct error *err);
/* Keeps the last record of each job and node, since files may overlap. */
void saved_drop_repeats(struct arena *arena, struct snapshot *snapshot);
/* For messages. */
const char *saved_paths(struct arena *arena, const saved_files *files);
