#include "schedulers/slurm/directives.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/slurm/values.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_ARRAY_TASKS = 1000000 };

#define MARK "#SBATCH"

static const struct {
    char letter;
    const char *name;
} letters[] = {
    {'A', "account"},  {'a', "array"},      {'B', "extra-node-info"},
    {'b', "begin"},    {'C', "constraint"}, {'c', "cpus-per-task"},
    {'D', "chdir"},    {'d', "dependency"}, {'e', "error"},
    {'F', "nodefile"}, {'G', "gpus"},       {'H', "hold"},
    {'i', "input"},    {'J', "job-name"},   {'k', "no-kill"},
    {'L', "licenses"}, {'M', "clusters"},   {'m', "distribution"},
    {'N', "nodes"},    {'n', "ntasks"},     {'O', "overcommit"},
    {'o', "output"},   {'p', "partition"},  {'Q', "quiet"},
    {'q', "qos"},      {'S', "core-spec"},  {'s', "oversubscribe"},
    {'t', "time"},     {'v', "verbose"},    {'W', "wait"},
    {'w', "nodelist"}, {'x', "exclude"},
};

/* They take no value, or one only after "=". */
#define SWITCHES                                                                                \
    "contiguous,exclusive,get-user-env,hold,ignore-pbs,nice,no-kill,no-requeue,overcommit,"     \
    "oversubscribe,parsable,propagate,quiet,reboot,requeue,spread-job,test-only,use-min-nodes," \
    "verbose,wait"

static const char *long_form(struct arena *arena, const char *word)
{
    for (size_t i = 0; word[1] != '-' && i < ARRAY_LEN(letters); i++) {
        if (letters[i].letter == word[1])
            return arena_printf(arena, "--%s%s%s", letters[i].name, word[2] ? "=" : "", word + 2);
    }
    return word;
}

text_list sbatch_options_of(struct arena *arena, const text_list *words, const char **rest)
{
    text_list options = {0};
    size_t i = 0;

    for (; i < words->count && words->items[i][0] == '-' && words->items[i][1]; i++) {
        const char *option = long_form(arena, words->items[i]);

        if (!strchr(option, '=') && !text_in_list(SWITCHES, option + 2) && i + 1 < words->count &&
            words->items[i + 1][0] != '-')
            option = arena_printf(arena, "%s=%s", option, words->items[++i]);
        *VECTOR_PUSH(arena, options) = option;
    }
    *rest = i < words->count ? words->items[i] : NULL;
    return options;
}

static const char *value_if(const char *option, const char *name)
{
    const char *rest = text_starts(option, "--") ? text_after(option + 2, name) : NULL;

    return rest && *rest == '=' ? rest + 1 : NULL;
}

const char *sbatch_option_value(const text_list *options, const char *name)
{
    const char *value = NULL;

    VECTOR_EACH (option, *options)
        value = value_if(*option, name) ? value_if(*option, name) : value;
    return value;
}

/* As sbatch splits a line: by quotes and backslashes, up to a comment. */
static text_list words_of(struct arena *arena, const char *at)
{
    text_list words = {0};

    while (*(at += strspn(at, " \t\r")) && *at != '#') {
        struct buffer word = {0};

        for (char quote = 0; *at && (quote || !strchr(" \t\r#", *at)); at++) {
            if (*at == '\\' && at[1])
                buffer_add_char(&word, *++at);
            else if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = quote ? 0 : *at;
            else
                buffer_add_char(&word, *at);
        }
        *VECTOR_PUSH(arena, words) = buffer_finish(&word, arena);
    }
    return words;
}

/* They count from the first column, and only before the first command. A stray word is kept. */
static text_list find(struct arena *arena, const char *script)
{
    char *text = arena_strdup(arena, script);
    text_list options = {0};

    for (char *line; (line = strsep(&text, "\n")) && strchr("#", line[strspn(line, " \t\r")]);) {
        text_list words = words_of(arena, text_starts(line, MARK) ? line + strlen(MARK) : "");
        const char *rest;
        text_list found = sbatch_options_of(arena, &words, &rest);

        VECTOR_EACH (option, found)
            *VECTOR_PUSH(arena, options) = *option;
        if (rest)
            *VECTOR_PUSH(arena, options) = rest;
    }
    return options;
}

/* "2" or "a100:2". */
static bool take_gpus(struct arena *arena, const char *text, struct job_request *job)
{
    const char *colon = strrchr(text, ':');
    int64_t count;

    if (strchr(text, ',') || colon != strchr(text, ':'))
        return false;
    if (integer_parse(colon ? colon + 1 : text, &count) == 0 && count >= 0) {
        job->gpus = count;
        job->gpu_type = colon ? arena_strndup(arena, text, (size_t)(colon - text)) : NULL;
        return true;
    }
    if (colon || !*text)
        return false;
    job->gpus = 1;
    job->gpu_type = text;
    return true;
}

static bool take_amount(int (*parse)(const char *, int64_t, int64_t *), const char *text,
                        int64_t unit, int64_t *amount)
{
    int64_t value = UNKNOWN;

    if (!text || parse(text, unit, &value) < 0 || value <= 0)
        return false;
    *amount = value;
    return true;
}

static int count_parse(const char *text, int64_t unit, int64_t *count)
{
    (void)unit;
    return integer_parse(text, count);
}

static int64_t count_in(const text_list *options, const char *name)
{
    int64_t count = 1;

    slurm_count(sbatch_option_value(options, name), &count);
    return MAX(count, 1);
}

static bool take_text(const char *text, const char **value)
{
    *value = text ? text : *value;
    return text != NULL;
}

/* Puts OPTION into JOB, if one of its fields means just the same. */
static bool take(struct arena *arena, const char *option, bool on_one_node, struct job_request *job)
{
    const char *gres = value_if(option, "gres"), *gpus = value_if(option, "gpus-per-node");

    if (!gpus)
        gpus = text_equal(gres, "gpu") ? "1" : gres ? text_after(gres, "gpu:") : NULL;
    if (!gpus && on_one_node)
        gpus = value_if(option, "gpus");
    return (gpus && take_gpus(arena, gpus, job)) ||
           take_amount(count_parse, value_if(option, "cpus-per-task"), 1, &job->cpus) ||
           take_amount(bytes_parse, value_if(option, "mem"), MIB, &job->mem_bytes) ||
           take_amount(slurm_duration, value_if(option, "time"), MINUTE_S, &job->time_limit_s) ||
           take_text(value_if(option, "partition"), &job->partition) ||
           take_text(value_if(option, "account"), &job->account) ||
           take_text(value_if(option, "qos"), &job->qos);
}

/* Muster's option that decides the same as one of sbatch's; or NULL. */
static const char *counterpart(const char *name, const char *option)
{
    static const char *const pairs[][2] = {
        {"cores", "cpus-per-task,cpus-per-gpu"},
        {"mem", "mem,mem-per-cpu,mem-per-gpu"},
        {"gpus", "gpus,gpus-per-node,gpus-per-task,gpus-per-socket"},
        {"nodes", "nodes,ntasks,ntasks-per-node"},
        {"time", "time"},
        {"partition", "partition"},
        {"account", "account"},
        {"qos", "qos"},
        {"cluster", "clusters,cluster"},
        {"after", "dependency"},
        {"low-prio", "nice"},
        {"resume", "signal,requeue,no-requeue"},
    };

    for (size_t i = 0; i < ARRAY_LEN(pairs); i++) {
        if (text_in_list(pairs[i][1], name))
            return pairs[i][0];
    }
    return text_equal(name, "gres") && strstr(option, "gpu") ? "gpus" : NULL;
}

static const char *name_of(struct arena *arena, const char *option)
{
    const char *name = option + strspn(option, "-");

    return arena_strndup(arena, name, strcspn(name, "="));
}

/* "0-9:2,15%4" */
static int read_array(struct arena *arena, const char *text, struct script_request *asked)
{
    VECTOR(int64_t) indexes = {0};
    int64_t lowest = INT64_MAX, highest = 0;

    do {
        int64_t first, last, step = 1;

        if (digits_scan(&text, &first) < 0)
            return -1;
        last = first;
        if ((*text == '-' && (text++, digits_scan(&text, &last) < 0)) ||
            (*text == ':' && (text++, digits_scan(&text, &step) < 0)) || last < first || !step ||
            (last - first) / step + (int64_t)indexes.count >= MOST_ARRAY_TASKS)
            return -1;
        lowest = MIN(lowest, first);
        for (; first <= last; first += step) {
            *VECTOR_PUSH(arena, indexes) = first;
            highest = MAX(highest, first);
        }
    } while (*text == ',' && text++);
    if ((*text == '%' && (text++, digits_scan(&text, &asked->job->most_running) < 0)) || *text)
        return -1;
    asked->array.count = 0;
    VECTOR_EACH (index, indexes)
        *VECTOR_PUSH(arena, asked->array) = arena_printf(
            arena,
            "SLURM_ARRAY_TASK_ID=%lld SLURM_ARRAY_TASK_COUNT=%zu SLURM_ARRAY_TASK_MIN=%lld "
            "SLURM_ARRAY_TASK_MAX=%lld",
            (long long)*index, indexes.count, (long long)lowest, (long long)highest);
    return 0;
}

/* Another scheduler gives one process all that the script's processes would share. */
static int translate_shape(struct arena *arena, const text_list *options,
                           struct script_request *asked, struct error *err)
{
    int64_t processes = MAX(count_in(options, "ntasks"), count_in(options, "ntasks-per-node"));
    const char *gpus = sbatch_option_value(options, "gpus-per-task");
    struct job_request *job = asked->job;
    int64_t each;

    if (count_in(options, "nodes") > 1)
        return error_set(err, "its " MARK " --nodes cannot be translated; --nodes runs a command "
                              "once on each node");
    if (gpus && take_gpus(arena, gpus, job))
        job->gpus = known_or(known_product(job->gpus, processes), INT64_MAX);
    job->cpus = known_product(job->cpus, processes);
    if (take_amount(count_parse, sbatch_option_value(options, "cpus-per-gpu"), 1, &each))
        job->cpus = known_product(each, MAX(job->gpus, 1));
    if (take_amount(bytes_parse, sbatch_option_value(options, "mem-per-cpu"), MIB, &each))
        job->mem_bytes = known_product(each, job->cpus);
    if (take_amount(bytes_parse, sbatch_option_value(options, "mem-per-gpu"), MIB, &each))
        job->mem_bytes = known_product(each, job->gpus);
    if (text_in_list(asked->lacks, "gpu-type") && job->gpu_type) {
        *VECTOR_PUSH(arena, asked->unhonoured) =
            arena_printf(arena, "(GPU type %s)", job->gpu_type);
        job->gpu_type = NULL;
    }
    return 0;
}

#define SHAPE_OPTIONS \
    "nodes,ntasks,ntasks-per-node,gpus-per-task,cpus-per-gpu,mem-per-cpu,mem-per-gpu"

/* Returns 1 for an option that is about the batch, not about what it asks for. */
static int take_for_batch(struct arena *arena, const char *name, const char *option,
                          struct script_request *asked, struct error *err)
{
    const char *value = value_if(option, name);

    if (*option != '-')
        return error_set(err, "'%s' in a " MARK " line is not an option", option);
    if (text_equal(name, "array") && (!value || read_array(arena, value, asked) < 0))
        return error_set(err, "'%s' is not an array of up to %d tasks, such as --array=0-9%%2",
                         option, MOST_ARRAY_TASKS);
    if (text_equal(name, "chdir") && !text_in_list(".,./", value))
        return error_set(err,
                         "its " MARK " %s cannot be honoured, as tasks run in the folder of "
                         "submission; submit from there, without that line",
                         option);
    if (text_equal(name, "job-name"))
        asked->name = value;
    asked->names_output |= text_in_list("output,error", name);
    return text_in_list("array,chdir,job-name,output,error,open-mode,parsable,wait", name);
}

static int apply(struct arena *arena, const text_list *options, struct script_request *asked,
                 struct error *err)
{
    bool on_one_node = asked->is_foreign || text_in_list(asked->decided, "nodes") ||
                       (count_in(options, "nodes") == 1 && count_in(options, "ntasks") == 1);
    struct job_request *job = asked->job;
    text_list shape = {0};

    if (job->has_usual_mem && !asked->is_foreign)
        job->mem_bytes = UNKNOWN; /* as under sbatch */
    VECTOR_EACH (option, *options) {
        const char *name = name_of(arena, *option), *ours = counterpart(name, *option);
        int taken = take_for_batch(arena, name, *option, asked, err);
        bool lacking = asked->is_foreign && ours && text_in_list(asked->lacks, ours);

        if (taken < 0)
            return -1;
        job->has_usual_mem &= !text_equal(ours, "mem");
        if (taken || (!lacking && take(arena, *option, on_one_node, job)) ||
            (ours && text_in_list(asked->decided, ours)))
            continue;
        if (!asked->is_foreign) {
            *VECTOR_PUSH(arena, job->raw_options) = *option;
            job->gpus = text_equal(ours, "gpus") ? 0 : job->gpus;
        } else if (text_in_list(SHAPE_OPTIONS, name) && (!lacking || text_equal(ours, "nodes"))) {
            *VECTOR_PUSH(arena, shape) = *option;
        } else {
            *VECTOR_PUSH(arena, asked->unhonoured) = *option;
        }
    }
    return asked->is_foreign ? translate_shape(arena, &shape, asked, err) : 0;
}

const struct script_dialect sbatch_dialect = {MARK, find, apply};

void sbatch_read_raw(struct arena *arena, struct job_request *job, text_list *extras)
{
    static const char *const phrases[][2] = {
        {"mem-per-cpu", "%s of memory per core"},
        {"mem-per-gpu", "%s of memory per GPU"},
        {"cpus-per-gpu", "%s cores per GPU"},
        {"gpus", "%s GPUs in all"},
        {"gpus-per-task", "%s GPUs per process"},
        {"nodes", "%s nodes"},
        {"ntasks", "%s processes"},
        {"ntasks-per-node", "%s processes per node"},
    };
    text_list options = {0};

    VECTOR_EACH (raw, job->raw_options) {
        text_list words = words_of(arena, *raw);
        const char *rest;
        text_list found = sbatch_options_of(arena, &words, &rest);

        if (found.count)
            *VECTOR_PUSH(arena, options) = found.items[0];
    }
    VECTOR_EACH (option, options) {
        const char *name = name_of(arena, *option), *ours = counterpart(name, *option);
        const char *value = value_if(*option, name), *phrase = *option;

        if (take(arena, *option, count_in(&options, "nodes") == 1, job) ||
            (text_equal(ours, "nodes") && text_equal(value, "1")) ||
            !(text_in_list("cores,mem,gpus,nodes,time", ours) || text_equal(name, "exclusive")))
            continue;
        for (size_t i = 0; value && i < ARRAY_LEN(phrases); i++) {
            if (text_equal(name, phrases[i][0]))
                phrase = text_replace(arena, phrases[i][1], "%s", value);
        }
        *VECTOR_PUSH(arena, *extras) = phrase;
        job->cpus = text_equal(ours, "cores") ? UNKNOWN : job->cpus;
        job->mem_bytes = text_equal(ours, "mem") ? UNKNOWN : job->mem_bytes;
        job->gpus = text_equal(ours, "gpus") ? UNKNOWN : job->gpus;
        job->time_limit_s = text_equal(ours, "time") ? UNKNOWN : job->time_limit_s;
    }
}
