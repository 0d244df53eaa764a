/* What people type to mean a job: its id in any form, or the name of its log file. */
#pragma once

#include "model/run.h"

struct job_name {
    const char *typed;
    const char *id; /* 123, 117_5, 27+1, 40.3, or whatever else the scheduler uses */
    int64_t number; /* 123, 117, 27 or 40; UNKNOWN if the id has another form */
    int64_t task;   /* 5, or UNKNOWN */
};

struct job_name job_name_read(struct arena *arena, const char *typed);
/* Whether NAME stands for all the tasks of the array that RUN is part of. */
bool job_name_is_array_of(const struct job_name *name, const struct run *run);
bool job_name_matches(const struct job_name *name, const struct run *run);
