/* One job that is being recorded: turns readings into samples, and writes them. */
#pragma once

#include "recorder/counters.h"
#include "recorder/gpu_choice.h"
#include "recorder/recording_file.h"

struct track {
    struct arena *arena;
    struct node_job job;
    struct recording recording;
    struct recording_file file;
    double interval_s;
    double started_s, sampled_s; /* by system_elapsed_s() */
    struct counters counted;
    bool has_chosen;
    struct gpu_choice choice;
};

struct track_start {
    const char *folder;
    double interval_s;
    enum recording_scope scope;
    double started_s;
    struct counters counters; /* at that moment */
};

struct track track_begin(struct arena *arena, const struct node_job *job,
                         const struct track_start *start);
/* NOW was read at the moment AT_S. */
void track_sample(struct track *track, double at_s, struct counters now,
                  const struct gpu_readings *gpus);
void track_end(struct track *track, int64_t exit_code);
