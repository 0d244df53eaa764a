/* An HTCondor job as its machine sees it, for the recorder. */
#include "base/text.h"
#include "recorder/node_job.h"
#include "recorder/system.h"

#include <stdlib.h>

enum { AD_BYTES = 256 * 1024 };

/* The value in the line "NAME = VALUE" of AD, without quotes. NULL if there is none. */
static const char *attribute(struct arena *arena, const char *ad, const char *name)
{
    size_t length = strlen(name);

    for (const char *line = ad; line; line = strchr(line, '\n'), line += line != NULL) {
        if (strncasecmp(line, name, length) == 0 && text_starts(line + length, " = ")) {
            const char *value = line + length + strlen(" = ");

            value += *value == '"';
            return arena_strndup(arena, value, strcspn(value, "\"\n"));
        }
    }
    return NULL;
}

static int64_t number(struct arena *arena, const char *ad, const char *name)
{
    const char *text = attribute(arena, ad, name);
    int64_t value;

    return text && integer_parse(text, &value) == 0 ? value : UNKNOWN;
}

/* A slot names its GPUs by short UUIDs, or as CUDA0 and CUDA1. */
static void read_slot(struct arena *arena, const char *slot, struct node_job *job)
{
    const char *gpus = attribute(arena, slot, "AssignedGPUs");

    job->scheduler = "condor";
    job->node = attribute(arena, slot, "Machine") ? attribute(arena, slot, "Machine") : job->node;
    job->cpus = number(arena, slot, "Cpus");
    job->mem_bytes = known_product(number(arena, slot, "Memory"), MIB);
    job->gpus = gpus ? text_replace(arena, gpus, "CUDA", "") : *slot ? "" : NULL;
}

static const char *read_ad(struct arena *arena, const char *variable)
{
    char *ad = arena_alloc(arena, AD_BYTES);

    if (getenv(variable))
        system_read(ad, AD_BYTES, "%s", getenv(variable));
    return ad;
}

static bool read_own_job(struct arena *arena, struct node_job *job)
{
    const char *ad = getenv("_CONDOR_JOB_AD") ? read_ad(arena, "_CONDOR_JOB_AD") : "";

    if (!attribute(arena, ad, "ClusterId") || !attribute(arena, ad, "ProcId"))
        return false;
    job->id = arena_printf(arena, "%s.%s", attribute(arena, ad, "ClusterId"),
                           attribute(arena, ad, "ProcId"));
    job->source_id = attribute(arena, ad, "GlobalJobId");
    job->name = attribute(arena, ad, "JobBatchName");
    read_slot(arena, read_ad(arena, "_CONDOR_MACHINE_AD"), job);
    return true;
}

/* The cgroup is named by the scratch folder and the slot:
 * condor_var_lib_condor_execute_slot1_2@host, in later releases with ".slice" after it. */
static const char *slot_of_cgroup(const char *path)
{
    const char *name = strrchr(path, '/') + 1, *slot = NULL;

    for (const char *at = name; (at = strstr(at, "_slot")); at++)
        slot = at + 1;
    return strstr(path, "condor") && slot && strchr(slot, '@') ? slot : NULL;
}

static bool is_job_cgroup(const char *path)
{
    return slot_of_cgroup(path);
}

/* The machine is asked directly, as the collector may still have the slot's last job. */
static bool ask_about_job(struct arena *arena, const char *path, struct node_job *job)
{
    const char *name = text_replace(arena, slot_of_cgroup(path), ".slice", ""), *user;
    char *ads = system_ask(
        arena, (const char *[]){
                   "condor_status", "-direct", strchr(name, '@') + 1, "-long", "-attributes",
                   "Name,Machine,JobId,GlobalJobId,RemoteUser,Cpus,Memory,AssignedGPUs", NULL});

    for (char *ad = ads, *next; ad; ad = next) {
        if ((next = strstr(ad, "\n\n")))
            *next++ = '\0';
        if (!text_equal(attribute(arena, ad, "Name"), name) ||
            !(user = attribute(arena, ad, "RemoteUser")))
            continue;
        job->id = attribute(arena, ad, "JobId");
        job->source_id = attribute(arena, ad, "GlobalJobId");
        job->user = arena_strndup(arena, user, strcspn(user, "@"));
        read_slot(arena, ad, job);
    }
    return job->id;
}

const struct node_scheduler condor_on_node = {read_own_job, is_job_cgroup, ask_about_job};
