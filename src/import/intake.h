/* Takes what readers send, keeps count, and passes it on to a store in batches, so that a source
 * of any size takes the same memory. */
#pragma once

#include "schedulers/feed.h"
#include "store/background_merge.h"
#include "store/shapes.h"
#include "store/small_table.h"

#include <stdio.h>

struct intake_options {
    struct reading reading;
    const char *cluster; /* for runs that name none; may be NULL */
    bool strict;         /* the first row that cannot be read is an error */
    /* Told now and then how far it has come, from 0 to 1 or NAN. May be NULL. */
    void (*progress)(const char *source, double share, int64_t runs);
};

/* What came of one file, or of one scheduler. */
struct tally {
    const char *source;
    int64_t runs, dated_runs, rejected, runaways;
    int64_t first_time, last_time; /* of the dated runs */
    struct merge_counts merged;
    text_list rejections;     /* the first few, each with its line and cause */
    const char *runaway;      /* the first */
    int64_t disagreements;    /* of a file's elapsed times with its starts and ends */
    const char *disagreement; /* the first */
    text_list notes;
};

struct intake {
    struct run_sink sink;
    struct arena *arena, *scratch;
    const struct config *config;
    struct intake_options options;
    struct store_writer *writer; /* if NULL, a temporary store is made once a batch is full */
    bool keeps_rejects;
    bool takes_empty_files; /* a header without rows is no error */
    struct shapes shapes;
    small_table small_tables[STORE_TABLES]; /* see import/site_records.h */
    int64_t read_at;                        /* when a scheduler was asked; 0 for a file */
    struct run_set batch;
    struct background_merge merge; /* of the batch before */
    struct tally tally;

    const struct input *input;     /* being read, for progress; may be NULL */
    const char *tracked_gpu_types; /* see shapes_name_gpus() */
    struct map *awaited;           /* if set, a source id there is crossed out when it comes */
    const char *rejects_path;
    FILE *rejects;
};

/* WRITER may be NULL. With one, rows that cannot be read are kept in the store's rejects/. */
int intake_open(struct arena *arena, const struct config *config,
                const struct intake_options *options, struct store_writer *writer,
                struct intake **opened, struct error *err);
/* Starts a new tally, and drops any runs that were not flushed. */
void intake_begin(struct intake *intake, const char *source);
/* Marks the batch's unfinished jobs as seen at the last moment that the source knows of. */
void intake_date_waits(struct intake *intake);
/* Merges the batch into the store, without committing. */
int intake_flush(struct intake *intake, struct error *err);
/* Call it after a failure, in place of store_roll_back(). */
void intake_roll_back(struct intake *intake);
/* The error for a source that gave no run. */
int intake_nothing_read(const struct intake *intake, struct error *err);
/* Fails if more of the source's rows were rejected than read. */
int intake_check_mostly_read(const struct intake *intake, struct error *err);
/* What a person should know about the tally's source, as whole sentences. */
text_list intake_notes(const struct intake *intake);

/* Stores a snapshot's nodes, without committing, and uses them from now on to name GPUs. */
int intake_nodes(struct intake *intake, const struct snapshot *snapshot, const char *cluster,
                 int64_t now, struct error *err);
