#include "commands/submit/resources.h"

#include "base/text.h"
#include "base/utf8.h"
#include "commands/submit/batch_find.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_CORES = 1, DEFAULT_MEM_GIB = 8, MOST_OF_ANYTHING = 1000000 };

const struct param_group resource_params = {
    "Resources of each task",
    (const struct param[]){
        {"cores", PARAM_INTEGER, "N", .aliases = "cpus", .help = "CPU cores; 1 unless configured"},
        {"mem", PARAM_BYTES, "SIZE", .help = "memory, in GB or with a unit; 8 unless configured"},
        {"gpus", PARAM_INTEGER, "N", .help = "GPUs; none unless configured"},
        {"gpu-mem", PARAM_BYTES, "GB",
         .help = "least memory of each GPU; 11 matches an 11 GB card"},
        {"gpu-type", PARAM_TEXT, "TYPE", .help = "the type of GPU, such as a100"},
        {"time", PARAM_DURATION, "TIME", .bare_unit_s = MINUTE_S,
         .help = "the time limit: 90m, 8h, 1-12:00; a bare number is minutes"},
        {"nodes", PARAM_INTEGER, "N",
         .help = "run the command once on each of N nodes, with these amounts on each"},
        {"resume", PARAM_INTEGER, "N",
         .help = "near the time limit send SIGUSR1, and queue the task again, up to N times; also "
                 "after preemption"},
        {"partition", PARAM_TEXT, "NAME", .letter = 'p',
         .help = "the partition, or Determined's resource pool"},
        {"account", PARAM_TEXT, "NAME", .letter = 'A',
         .help = "the account, or HTCondor's accounting group"},
        {"qos", PARAM_TEXT, "NAME", .help = "the quality of service"},
        {"J", PARAM_INTEGER, "N", .letter = 'J', .aliases = "max-running",
         .help = "run at most N tasks at once; 0 is no limit"},
        {"low-prio", PARAM_SWITCH, .help = "run after your other jobs"},
        {"requirements", PARAM_TEXT, "EXPR", .flags = PARAM_REPEATED,
         .help = "an HTCondor condition on the machine, added to muster's own"},
        {"rank", PARAM_TEXT, "EXPR", .help = "an HTCondor preference among machines"},
        {"ear", PARAM_SWITCH, .help = "have EAR record a profile, for 'muster plot'"},
        {"raw", PARAM_TEXT, "OPTION", .flags = PARAM_REPEATED, .aliases = "scheduler-option",
         .help = "pass on an option of sbatch, a line of an HTCondor submit file, or KEY=VALUE of "
                 "a Determined configuration"},
        {0},
    },
};

const struct config_key submit_config_keys[] = {
    {"submit.cores", CONFIG_INTEGER, "the default of --cores (1)"},
    {"submit.mem", CONFIG_BYTES, "the default of --mem (8G)"},
    {"submit.gpus", CONFIG_INTEGER, "the default of --gpus (0)"},
    {"submit.gpu_mem", CONFIG_BYTES, "the default of --gpu-mem, for jobs with GPUs"},
    {"submit.gpu_type", CONFIG_TEXT, "the default of --gpu-type, for jobs with GPUs"},
    {"submit.time", CONFIG_TEXT, "the default of --time"},
    {"submit.partition", CONFIG_TEXT, "the default of --partition"},
    {"submit.account", CONFIG_TEXT, "the default of --account"},
    {"submit.qos", CONFIG_TEXT, "the default of --qos"},
    {"submit.max_running", CONFIG_INTEGER, "the default of --J (0)"},
    {"submit.requirements", CONFIG_TEXT, "the default of --requirements"},
    {"submit.rank", CONFIG_TEXT, "the default of --rank"},
    {"submit.raw", CONFIG_LIST, "options that are always passed on, as --raw does"},
    {"submit.env", CONFIG_LIST, "variables that are always set, as --env does"},
    {"submit.venv", CONFIG_TEXT, "the default of --venv"},
    {"submit.conda", CONFIG_TEXT, "the default of --conda"},
    {"submit.conda_name", CONFIG_TEXT, "the default of --conda-name"},
    {"submit.snapshot_max", CONFIG_BYTES, "the most that --snapshot copies (256M)"},
    {"submit.condor_dir", CONFIG_TEXT, "the default of --condor-dir, on any scheduler"},
    {0},
};

static const char *usual_text(const struct request *request, const struct submitter *submitter,
                              const char *option, const char *key)
{
    return text_in_list(submitter->lacks, option) ? NULL : config_text(request->config, key, NULL);
}

static int64_t usual_integer(const struct request *request, const struct submitter *submitter,
                             const char *option, const char *key, int64_t fallback)
{
    return text_in_list(submitter->lacks, option) ? UNKNOWN
                                                  : config_integer(request->config, key, fallback);
}

int resources_default(const struct request *request, const struct submitter *submitter,
                      struct job_request *job, struct error *err)
{
    const char *time = config_text(request->config, "submit.time", NULL);

    *job = (struct job_request){
        .cpus = usual_integer(request, submitter, "cores", "submit.cores", DEFAULT_CORES),
        .mem_bytes = usual_integer(request, submitter, "mem", "submit.mem", DEFAULT_MEM_GIB * GIB),
        .gpus = config_integer(request->config, "submit.gpus", 0),
        .gpu_mem_bytes = job_request_gpu_mem_bytes(
            usual_integer(request, submitter, "gpu-mem", "submit.gpu_mem", 0)),
        .time_limit_s = UNKNOWN,
        .gpu_type = usual_text(request, submitter, "gpu-type", "submit.gpu_type"),
        .partition = usual_text(request, submitter, "partition", "submit.partition"),
        .account = usual_text(request, submitter, "account", "submit.account"),
        .qos = usual_text(request, submitter, "qos", "submit.qos"),
        .requirements = usual_text(request, submitter, "requirements", "submit.requirements"),
        .rank = usual_text(request, submitter, "rank", "submit.rank"),
        .raw_options = config_list(request->arena, request->config, "submit.raw"),
        .has_usual_mem = !known(config_integer(request->config, "submit.mem", UNKNOWN)),
        .most_running = config_integer(request->config, "submit.max_running", 0),
    };
    if (time && duration_parse(time, MINUTE_S, &job->time_limit_s) < 0)
        return error_set(err, "%s: submit.time takes a duration such as 8h, not '%s'",
                         request->config->path, time);
    return 0;
}

/* Whether it is given as fly.py's default, which scripts spell out without meaning anything. */
static bool is_fly_default(const struct args *args, const char *name)
{
    static const struct {
        const char *name;
        int64_t value;
    } defaults[] = {{"cores", DEFAULT_CORES},
                    {"mem", DEFAULT_MEM_GIB * GIB},
                    {"gpu-mem", 0},
                    {"nodes", 1},
                    {"resume", 0}};

    for (size_t i = 0; i < ARRAY_LEN(defaults); i++) {
        if (text_equal(name, defaults[i].name))
            return args_integer(args, name) == defaults[i].value;
    }
    return args_find(args, name)->type == PARAM_SWITCH && !args_switch(args, name);
}

static int check_honoured(const struct request *request, const struct submitter *submitter,
                          struct error *err)
{
    text_list lacking = text_split(request->arena, submitter->lacks, ',');

    VECTOR_EACH (name, lacking) {
        if (args_given(&request->args, *name) && !is_fly_default(&request->args, *name))
            return error_usage(err, "%s cannot honour --%s", submitter->title, *name);
    }
    return 0;
}

/* What check_honoured() lets pass must not be reported as if the task had it. */
static void drop_unreserved(const struct submitter *submitter, const char *name, int64_t *amount,
                            struct document *doc)
{
    if (!text_in_list(submitter->lacks, name) || !known(*amount))
        return;
    *amount = UNKNOWN;
    document_note(doc, "%s reserves nothing for --%s, so it takes only that default.",
                  submitter->title, name);
}

static void take_integer(const struct args *args, const char *name, int64_t *value)
{
    if (args_given(args, name))
        *value = args_integer(args, name);
}

static void take_text(const struct args *args, const char *name, const char **value)
{
    if (args_given(args, name))
        *value = args_text(args, name);
}

static void take_options(struct arena *arena, const struct args *args, struct job_request *job)
{
    text_list requirements = args_all(args, "requirements"), raw = args_all(args, "raw");

    take_integer(args, "cores", &job->cpus);
    take_integer(args, "mem", &job->mem_bytes);
    take_integer(args, "gpus", &job->gpus);
    take_integer(args, "time", &job->time_limit_s);
    take_integer(args, "nodes", &job->nodes);
    take_integer(args, "resume", &job->resumes);
    job->has_usual_mem &= !args_given(args, "mem");
    take_integer(args, "J", &job->most_running);
    take_text(args, "gpu-type", &job->gpu_type);
    take_text(args, "partition", &job->partition);
    take_text(args, "account", &job->account);
    take_text(args, "qos", &job->qos);
    take_text(args, "rank", &job->rank);
    take_text(args, "requirements", &job->requirements);
    if (requirements.count > 1)
        job->requirements = arena_printf(arena, "(%s)", text_join(arena, &requirements, ") && ("));
    if (args_given(args, "gpu-mem"))
        job->gpu_mem_bytes = job_request_gpu_mem_bytes(args_integer(args, "gpu-mem"));
    if (args_given(args, "low-prio"))
        job->low_priority = args_switch(args, "low-prio");
    if (args_given(args, "ear"))
        job->ear = args_switch(args, "ear");
    VECTOR_EACH (option, raw)
        *VECTOR_PUSH(arena, job->raw_options) = *option;
}

/* fly.py takes --gpu_mem with no GPU, so that is no error; but it does not pass in silence. */
static void settle_gpus(const struct args *args, struct job_request *job, struct document *doc)
{
    const char *option = args_given(args, "gpu-type")        ? "--gpu-type"
                         : args_integer(args, "gpu-mem") > 0 ? "--gpu-mem"
                                                             : NULL;

    if (job->gpus)
        return;
    if (option && !args_given(args, "gpus")) {
        job->gpus = 1;
        document_note(doc, "%s came without --gpus, so each task gets one GPU.", option);
        return;
    }
    if (option)
        document_note(doc, "With --gpus 0 there is no GPU for %s to apply to.", option);
    job->gpu_type = NULL;
    job->gpu_mem_bytes = UNKNOWN;
}

int resources_check_text(struct arena *arena, const char *what, const char *text, struct error *err)
{
    if (!text || text_equal(utf8_clean(arena, text), text))
        return 0;
    return error_usage(err, "%s must be one line of UTF-8 text, without control characters", what);
}

static int check_values(struct arena *arena, const struct job_request *job, struct error *err)
{
    const struct {
        const char *option, *text;
    } texts[] = {
        {"--gpu-type", job->gpu_type}, {"--partition", job->partition},
        {"--account", job->account},   {"--qos", job->qos},
        {"--rank", job->rank},         {"--requirements", job->requirements},
    };

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        if (resources_check_text(arena, texts[i].option, texts[i].text, err) < 0)
            return -1;
    }
    VECTOR_EACH (option, job->raw_options) {
        if (resources_check_text(arena, "--raw", *option, err) < 0)
            return -1;
    }
    if (!job->cpus || !job->mem_bytes || !job->time_limit_s)
        return error_usage(err, "--%s must be more than 0",
                           !job->cpus        ? "cores"
                           : !job->mem_bytes ? "mem"
                                             : "time");
    if (job->cpus > MOST_OF_ANYTHING || job->gpus > MOST_OF_ANYTHING ||
        job->most_running > MOST_OF_ANYTHING || job->nodes > MOST_OF_ANYTHING ||
        job->resumes > MOST_OF_ANYTHING)
        return error_usage(err, "--cores, --gpus, --nodes, --resume and --J take at most %d",
                           MOST_OF_ANYTHING);
    if (job->gpu_type && strpbrk(job->gpu_type, ",:"))
        return error_usage(err, "--gpu-type takes one type, not '%s'", job->gpu_type);
    return 0;
}

int resources_apply(const struct request *request, const struct submitter *submitter,
                    struct job_request *job, struct document *doc, struct error *err)
{
    if (check_honoured(request, submitter, err) < 0)
        return -1;
    if (args_integer(&request->args, "nodes") == 0)
        return error_usage(err, "--nodes must be more than 0");
    take_options(request->arena, &request->args, job);
    drop_unreserved(submitter, "cores", &job->cpus, doc);
    drop_unreserved(submitter, "mem", &job->mem_bytes, doc);
    settle_gpus(&request->args, job, doc);
    return check_values(request->arena, job, err);
}

/* A bare name takes the value that the variable has now. */
static int add_variables(struct arena *arena, const text_list *given, text_list *variables,
                         struct error *err)
{
    VECTOR_EACH (item, *given) {
        const char *variable = *item, *end = variable + strspn(variable, SHELL_NAME_LETTERS);

        if (end == variable || isdigit((unsigned char)*variable) || (*end && *end != '='))
            return error_usage(err, "--env takes NAME=VALUE, not '%s'", variable);
        if (!*end && !getenv(variable))
            return error_usage(err, "--env %s has no value, and no such variable is set", variable);
        *VECTOR_PUSH(arena, *variables) =
            *end ? variable : arena_printf(arena, "%s=%s", variable, getenv(variable));
    }
    return 0;
}

int resources_setting(const struct request *request, struct task_setting *setting,
                      struct error *err)
{
    struct arena *arena = request->arena;
    const struct args *args = &request->args;
    text_list configured = config_list(arena, request->config, "submit.env");
    text_list given = args_all(args, "env");

    *setting = (struct task_setting){.venv = args_text(args, "venv"),
                                     .conda = args_text(args, "conda"),
                                     .conda_name = args_text(args, "conda-name")};
    if (!setting->venv && !setting->conda) {
        setting->conda = config_text(request->config, "submit.conda", NULL);
        if (!setting->conda_name) {
            setting->venv = config_text(request->config, "submit.venv", NULL);
            setting->conda_name = config_text(request->config, "submit.conda_name", NULL);
        }
    }
    if (setting->venv && setting->conda)
        return error_usage(err, "--venv cannot go with --conda");
    if (setting->conda_name && !setting->conda)
        return error_usage(err, "--conda-name needs --conda, the folder of the installation");
    if (setting->venv)
        setting->venv = path_resolve(arena, setting->venv);
    if (setting->conda)
        setting->conda = path_resolve(arena, setting->conda);
    if (setting->conda_name && strchr(setting->conda_name, '/'))
        setting->conda_name = path_resolve(arena, setting->conda_name);
    if (add_variables(arena, &configured, &setting->variables, err) < 0)
        return -1;
    return add_variables(arena, &given, &setting->variables, err);
}
