/* `muster plot` for jobs that the recorder, or another source of samples, covers. */
#pragma once

#include "measure/use_source.h"
#include "request/command.h"

struct timed_job {
    const struct run *run;
    struct job_samples samples;
};

struct timelines {
    struct request *request;
    struct document *doc;
    VECTOR(struct timed_job) jobs;
    text_list missing; /* why a job that was named is not among them */
    text_list own_ids; /* the scheduler's numbers for the jobs that were named */
    struct use_places places;
    bool goes_on; /* some job that was named waits or runs */
};

/* Whether -c names recordings. */
bool timelines_are_named(const struct request *request);
/* Reads the recordings that -c names, or else the samples of the jobs that are named. */
int timelines_load(struct timelines *timelines, struct error *err);
/* Fills the document. Without a job, the error says why, and is "missing" unless a source failed.
 */
int timelines_show(const struct timelines *timelines, struct error *err);
void timelines_add_charts(const struct timelines *timelines);
/* Draws again and again, and returns once the jobs have ended. */
int timelines_follow(struct request *request, struct error *err);
