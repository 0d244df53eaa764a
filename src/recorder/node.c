/* Records every job on a node by its cgroup, with no privilege. */
#include "base/text.h"
#include "recorder/cgroup.h"
#include "recorder/gpu_reader.h"
#include "recorder/recorder.h"
#include "recorder/system.h"
#include "recorder/track.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define GPU_WAIT_S 2.0
#define LONGEST_RETRY_S 600.0

struct watched_job {
    struct arena *arena;
    struct watched_job *next;
    struct job_cgroup cgroup;
    struct track_start start;
    bool is_known; /* the scheduler has said whose it is, and TRACK has begun */
    double ask_at_s, retry_s;
    struct track track;
    bool has_complained;
};

struct node_recorder {
    const struct recorder_options *options;
    const char *node;
    struct watched_job *jobs;
    double listed_s; /* NAN before the first listing */
    struct gpu_reader gpus;
};

static bool is_same_cgroup(const struct job_cgroup *a, const struct job_cgroup *b)
{
    return a->inode == b->inode && text_equal(a->path, b->path);
}

static void forget_ended(struct node_recorder *self, const job_cgroup_list *present)
{
    for (struct watched_job **place = &self->jobs, *job; (job = *place);) {
        bool is_present = false;

        VECTOR_EACH (cgroup, *present)
            is_present |= is_same_cgroup(cgroup, &job->cgroup);
        if (is_present) {
            place = &job->next;
            continue;
        }
        if (job->is_known)
            track_end(&job->track, UNKNOWN);
        *place = job->next;
        arena_destroy(job->arena);
    }
}

static void watch_if_new(struct node_recorder *self, const struct job_cgroup *cgroup)
{
    struct watched_job *job = self->jobs;
    struct arena *arena;

    while (job && !is_same_cgroup(cgroup, &job->cgroup))
        job = job->next;
    if (job)
        return;
    arena = arena_create();
    job = ARENA_NEW(arena, struct watched_job);
    *job = (struct watched_job){
        .arena = arena,
        .next = self->jobs,
        .cgroup = {arena_strdup(arena, cgroup->path), cgroup->scheduler, cgroup->inode},
        .start = {self->options->folder, self->options->interval_s, SCOPE_SITE, system_elapsed_s(),
                  cgroup_read(cgroup->path)},
        .retry_s = self->options->interval_s};
    /* One that came since the last listing has used nothing before that. */
    if (!isnan(self->listed_s)) {
        job->start.started_s = self->listed_s;
        job->start.counters = (struct counters){0};
    }
    self->jobs = job;
}

/* One question for each job, and ever fewer while it gets no answer. */
static void identify(const struct node_recorder *self, struct watched_job *job)
{
    struct node_job found = NODE_JOB_NONE;

    found.node = self->node;
    job->is_known = job->cgroup.scheduler->ask_about_job(job->arena, job->cgroup.path, &found);
    if (job->is_known) {
        job->track = track_begin(job->arena, &found, &job->start);
        return;
    }
    if (job->ask_at_s == 0)
        fprintf(stderr, "muster: the scheduler does not yet say whose job %s is on %s\n",
                job->cgroup.path, self->node);
    job->ask_at_s = system_elapsed_s() + job->retry_s;
    job->retry_s = fmin(2 * job->retry_s, LONGEST_RETRY_S);
}

static void sample(struct watched_job *job, const struct gpu_readings *gpus)
{
    struct track *track = &job->track;
    double now_s = system_elapsed_s();
    struct gpu_readings unread;

    /* The GPUs may have been the last job's for most of the first span. */
    if (track->sampled_s == track->started_s) {
        unread = *gpus;
        for (size_t i = 0; i < unread.count; i++)
            unread.gpus[i].sample = gpu_sample_at(NAN, 0);
        gpus = &unread;
    }
    track_sample(track, now_s, cgroup_read(job->cgroup.path), gpus);
    if (track->file.failure && !job->has_complained)
        fprintf(stderr, "muster: cannot write '%s': %s\n", track->file.path,
                strerror(track->file.failure));
    job->has_complained = track->file.failure;
}

static void take_round(struct node_recorder *self)
{
    struct arena *arena = arena_create();
    double now_s = system_elapsed_s();
    job_cgroup_list present = cgroup_list_jobs(arena);
    const struct gpu_readings *gpus = gpu_reader_read(&self->gpus, GPU_WAIT_S);

    forget_ended(self, &present);
    VECTOR_EACH (cgroup, present)
        watch_if_new(self, cgroup);
    self->listed_s = now_s;
    for (struct watched_job *job = self->jobs; job; job = job->next) {
        /* A scheduler that hangs must not keep the known jobs from their next samples. */
        if (!job->is_known && now_s >= job->ask_at_s &&
            system_elapsed_s() - now_s < fmax(self->options->interval_s, 5))
            identify(self, job);
        if (job->is_known)
            sample(job, gpus);
    }
    arena_destroy(arena);
}

/* Readers believe what is said of other people's jobs only by the folder's owner, and by root. */
static bool owns_folder(const char *folder)
{
    struct stat status;

    if (stat(folder, &status) < 0 && (mkdir(folder, 0755) < 0 || stat(folder, &status) < 0))
        fprintf(stderr, "muster: cannot make the folder '%s': %s\n", folder, strerror(errno));
    else if (geteuid() != 0 && status.st_uid != geteuid())
        fprintf(stderr, "muster: --node must run as the owner of '%s'\n", folder);
    else
        return true;
    return false;
}

int record_node(const struct recorder_options *options)
{
    static struct node_recorder self;
    struct arena *arena;
    struct timespec pause;
    sigset_t stop;

    if (!owns_folder(options->folder))
        return 1;
    arena = arena_create();
    self.options = options;
    self.node = options->node_name ? options->node_name : system_host(arena);
    self.listed_s = NAN;
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    do {
        take_round(&self);
        double left_s = fmax(self.listed_s + options->interval_s - system_elapsed_s(), 0);

        pause = (struct timespec){(time_t)left_s, (long)(fmod(left_s, 1) * 1e9)};
    } while (sigtimedwait(&stop, NULL, &pause) < 0);
    gpu_reader_stop(&self.gpus);
    arena_destroy(arena);
    return 0;
}
