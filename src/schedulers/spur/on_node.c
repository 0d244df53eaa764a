/* A Spur job as its node sees it, for the recorder. Inside a job, Spur sets Slurm's variables. */
#include "base/text.h"
#include "recorder/node_job.h"
#include "recorder/system.h"

/* /spur/job_7, or /spur/job_7_2 for its second attempt. */
static bool is_job_cgroup(const char *path)
{
    const char *number = text_after(path, "/spur/job_");

    return number && strspn(number, "0123456789") && !number[strspn(number, "0123456789_")];
}

/* Spur tells nobody outside a job which GPUs it gave it. */
static bool ask_about_job(struct arena *arena, const char *path, struct node_job *job)
{
    const char *number = text_after(path, "/spur/job_");
    const char *id = arena_strndup(arena, number, strcspn(number, "_"));
    char *user = system_ask(
        arena, (const char *[]){"spur", "queue", "--noheader", "-j", id, "-o", "%u", NULL});

    job->scheduler = "spur";
    job->id = job->source_id = id;
    job->user = user ? text_trim(strsep(&user, "\n")) : NULL;
    return job->user && *job->user;
}

const struct node_scheduler spur_on_node = {NULL, is_job_cgroup, ask_about_job};
