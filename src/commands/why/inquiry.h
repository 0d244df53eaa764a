/* What the parts of `why` share. */
#pragma once

#include "placement/alternatives.h"
#include "placement/dependency.h"
#include "request/matching.h"

struct inquiry {
    struct arena *arena;
    struct request *request;
    struct document *doc;
    const struct snapshot *snapshot;
    const struct queue_helper *queue_helper;
    struct diagnoser *diagnoser;
    struct queue_order *order;
    struct matching matching;
    struct dependencies *dependencies;      /* made on first use */
    const struct table *past_waits;         /* read on first use */
    const struct ranking *ranking;          /* likewise */
    struct map shares, told_shares;         /* of the ranking, and whose use has been told */
    const char *floor_text, *only_gpu_type; /* what --gpu-mem leaves; either may be NULL */
};

/* The answer for one job. */
struct story {
    const struct job *job;
    int64_t alike; /* further jobs of its owner's that wait in just the same way */
    bool in_full;  /* with what is costly to find: who is in the way, and what to change */

    struct diagnosis diagnosis;
    text_list sentences; /* the first is the gist */
    const char *command; /* that lifts what holds it, or NULL */
    const char *purpose; /* "To release it" */
    struct ahead ahead;  /* UNKNOWN unless it waits its turn */
    job_list blockers;
};

/* Whether it waits, or runs in part and waits for more GPUs. */
bool story_is_due(const struct job *job);
/* Fills in the second half of STORY. */
void story_tell(struct inquiry *inquiry, struct story *story);
/* "Fri 14:30" within a week of the snapshot, and else the full date. */
const char *inquiry_time_text(const struct inquiry *inquiry, int64_t time);

/* COMMAND, or NULL, as it must be typed to reach the cluster that --cluster names. */
const char *inquiry_command(const struct inquiry *inquiry, const char *command);

/* Adds to a story who goes first, by what, and how that changes. */
void turn_tell(struct inquiry *inquiry, struct story *story);
/* Where people take turns, not jobs: whether someone who goes before its owner waits too. */
bool turn_is_anothers(struct inquiry *inquiry, const struct job *job);
/* Its owner's, from 0 to 1; NAN if unknown. */
double turn_fair_share(struct inquiry *inquiry, const struct story *story);

/* With --gpu-mem, puts a snapshot without the smaller GPUs in the inquiry's place. */
int gpu_floor_apply(struct inquiry *inquiry, struct error *err);
/* The job that the size options describe. */
int proposal_read(struct inquiry *inquiry, const struct filter *choices, struct job *job,
                  struct error *err);
bool proposal_is_given(const struct args *args);
/* "2 a100 GPUs, 64G of memory, 8h". */
const char *proposal_describe(struct arena *arena, const struct job *job);
/* The line that submits such a job, or NULL. */
const char *proposal_command(const struct inquiry *inquiry, const struct job *job);

struct past_wait {
    int64_t jobs; /* 0 if the history has too few to tell */
    int64_t median_s;
};

/* How long jobs of this partition, QoS, GPU type and number of GPUs have lately waited. */
struct past_wait past_wait_of(struct inquiry *inquiry, const struct job *job);
/* NULL if it is not known. */
const char *past_wait_text(struct arena *arena, struct past_wait wait);

/* "412 GPU hours in 12 jobs named 'train'", of the job's owner in its account; or NULL. */
const char *past_largest_use(struct inquiry *inquiry, const struct job *job);

struct table *suggestions_table(struct arena *arena);
/* Writes a story's alternatives into the document and into that table. */
void suggestions_add(struct inquiry *inquiry, const struct story *story, struct table *table);
