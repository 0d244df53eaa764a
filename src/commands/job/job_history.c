#include "commands/job/job_history.h"

#include "base/text.h"
#include "request/report.h"

enum { DEFAULT_DAYS = 60, PREVIEW_ROWS = 50 };

static const struct column columns[] = {
    {"id", COLUMN_TEXT, 0, "the job's id; a job that was requeued has a row for each run"},
    {"user", COLUMN_TEXT, 0, "its owner"},
    {"account", COLUMN_TEXT, COLUMN_DETAIL, "the account that it was charged to"},
    {"kind", COLUMN_TEXT, COLUMN_DETAIL, "batch, interactive, or the scheduler's type of task"},
    {"name", COLUMN_TEXT, COLUMN_LOOSE, "its name"},
    {"state", COLUMN_TEXT, 0, "its state, in Slurm's words"},
    {"gpus", COLUMN_COUNT, 0, "GPUs held, or asked for if it never started"},
    {"gpu_type", COLUMN_TEXT, COLUMN_MINOR | COLUMN_OPTIONAL,
     "their type; with counts if there are several"},
    {"cpus", COLUMN_COUNT, COLUMN_MINOR, "CPUs held or asked for"},
    {"nodes", COLUMN_COUNT, COLUMN_DETAIL, "nodes held or asked for"},
    {"partition", COLUMN_TEXT, COLUMN_DETAIL, "its partition or pool"},
    {"qos", COLUMN_TEXT, COLUMN_DETAIL, "its quality of service"},
    {"reason", COLUMN_TEXT, COLUMN_DETAIL, "why it waits, which the history does not record"},
    {"start_time", COLUMN_TIME, COLUMN_MINOR | COLUMN_OPTIONAL, "when it started"},
    {"elapsed_s", COLUMN_SECONDS, 0, "how long it ran"},
    {"cpu_pct", COLUMN_PERCENT, 0, "CPU time, of allocated CPUs times elapsed time"},
    {"mem_pct", COLUMN_PERCENT, 0, "peak host memory, of that allocated"},
    {"gpu_pct", COLUMN_PERCENT, 0, "mean GPU utilisation"},
    {"gpu_mem_pct", COLUMN_PERCENT, 0, "peak GPU memory, of that allocated"},
    {"wait_s", COLUMN_SECONDS, COLUMN_MINOR | COLUMN_OPTIONAL, "from its submission to its start"},
    {"cpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "allocated CPUs times hours"},
    {"gpu_hours", COLUMN_NUMBER, COLUMN_DETAIL, "allocated GPUs times hours"},
    {"mem_bytes", COLUMN_BYTES, COLUMN_DETAIL, "memory held or asked for"},
    {"node_list", COLUMN_TEXT, COLUMN_DETAIL, "the nodes that it held"},
    {"tasks", COLUMN_COUNT, COLUMN_DETAIL, "array tasks that the row stands for"},
    {"submit_time", COLUMN_TIME, COLUMN_DETAIL, "when it was submitted"},
    {"end_time", COLUMN_TIME, COLUMN_DETAIL, "when it ended"},
    {"time_limit_s", COLUMN_SECONDS, COLUMN_DETAIL, "its time limit"},
    {"cluster", COLUMN_TEXT, COLUMN_DETAIL, "its cluster"},
};

bool job_history_is_meant(const struct request *request)
{
    const struct args *args = &request->args;
    text_list states = args_all(args, "state");

    if (request_names_window(request) || args_given(args, "db"))
        return true;
    if (args_given(args, "from"))
        return false;
    VECTOR_EACH (state, states) {
        const char *word = job_state_word(*state);

        /* These two have ended, but only the queue ever shows them. */
        if (word && job_state_phase(word) == JOB_ENDED &&
            !text_in_list("COMPLETING,STAGE_OUT", word))
            return true;
    }
    return false;
}

int job_history_build(struct request *request, struct document *doc, struct error *err)
{
    struct history *history;
    struct table *jobs;

    if (args_given(&request->args, "from"))
        return error_usage(err, "--from reads a saved queue, which has no history; use --db FILE");
    doc->title = "Jobs";
    if (report_open(request, doc, DEFAULT_DAYS, &history, err) < 0)
        return -1;
    jobs = DOCUMENT_TABLE(doc, "jobs", columns);
    jobs->when_empty = "No job falls in this window.";
    if (!args_given(&request->args, "limit"))
        jobs->preview_rows = PREVIEW_ROWS;
    return report_fill_jobs(request, history, "commands/job/job_history.sql", jobs, err);
}
