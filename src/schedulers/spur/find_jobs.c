/* Jobs that any tool submitted. Spur knows their files for an hour after they end. */
#include "base/text.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/show.h"
#include "schedulers/slurm/submit_sbatch.h"
#include "schedulers/spur/spur.h"

static void add_job(struct arena *arena, struct show_record *record, found_list *jobs)
{
    const char *start = text_after(record->text, "JobId=");
    const char *id = arena_strndup(arena, start, strcspn(start, " \n"));
    const char *name = show_take_name(arena, record);
    const char *state = scontrol_word(arena, record->text, "JobState"),
               *reason = scontrol_word(arena, record->text, "Reason");
    const char *folder = show_phrase(arena, record, "WorkDir", NULL),
               *nodes = scontrol_word(arena, record->text, "NodeList");
    const char *array = scontrol_word(arena, record->text, "ArrayJobId"),
               *index = scontrol_word(arena, record->text, "ArrayTaskId");
    struct found_job job;

    if (!state)
        return;
    job = (struct found_job){
        sbatch_queued_task(folder ? folder : "", state, reason ? reason : "", nodes).status,
        .group_id = array && index ? array : id,
        .name = name,
        .user = scontrol_word(arena, record->text, "UserId"),
        .folder = folder,
        .out_pattern = show_phrase(arena, record, "StdOut", " StdErr="),
        .err_pattern = show_phrase(arena, record, "StdErr", NULL),
        .submit_time = show_time(arena, record, "SubmitTime", "Z"),
        .is_unstarted = job_state_phase(state) == JOB_WAITING,
    };
    job.status.id = array && index ? arena_printf(arena, "%s_%s", array, index) : id;
    job.status.source_id = id;
    *VECTOR_PUSH(arena, *jobs) = job;
}

int spur_find_jobs(struct runner *runner, const struct job_query *query, found_list *jobs,
                   struct error *err)
{
    struct call call =
        spur_call(runner->arena, "found-jobs", WORDS("scontrol", "show", "job"), false);
    show_records records;
    found_list all = {0};

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    records = show_split(runner->arena, call.process.out);
    VECTOR_EACH (record, records) {
        if (text_starts(record->text, "JobId="))
            add_job(runner->arena, record, &all);
    }
    VECTOR_EACH (job, all) {
        if (query->number ? text_equal(job->group_id, query->number) ||
                                text_equal(job->status.source_id, query->number)
                          : text_equal(job->user, query->user))
            *VECTOR_PUSH(runner->arena, *jobs) = *job;
    }
    return 0;
}
