/* A folder with all that a scheduler said, from which a runner can replay it.
 * docs/troubleshooting.md has the format. */
#pragma once

#include "schedulers/scheduler.h"

enum { CAPTURE_FORMAT = 1 };

struct capture_call {
    const char *label;
    const char *command;     /* for people; without a server's address */
    const char *const *argv; /* NULL for HTTP */
    char *output;
    size_t length;
    const char *errors;  /* what a program wrote to standard error */
    const char *failure; /* NULL if it answered */
    long http_status;    /* 0 for a program */
};

struct capture {
    const char *scheduler; /* its name */
    const char *caller;
    int64_t time;
    bool anonymized;
    VECTOR(struct capture_call) calls; /* not filled by capture_open() */
};

/* Asks for every part. It fails as a view would, but what was said is in CAPTURE all the same. */
int capture_take(const struct scheduler *scheduler, struct runner *runner, struct capture *capture,
                 struct error *err);
/* Fails unless FOLDER is new or empty. */
int capture_check_folder(struct arena *arena, const char *folder, struct error *err);
/* Only the owner may read it. */
int capture_save(struct arena *arena, const struct capture *capture, const char *folder,
                 struct error *err);

bool capture_is_at(struct arena *arena, const char *path);
int capture_open(struct arena *arena, const char *folder, struct capture *capture,
                 struct error *err);
/* Fails if an answer was cut off since it was saved, and notes one that was edited. */
int capture_check_losses(struct arena *arena, const char *folder, struct snapshot *snapshot,
                         struct error *err);
