/* HTCondor's commands for a waiting job, and condor_q's count of the machines for each clause. */
#include "schedulers/queue_helper.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/condor/condor.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* An id starts with "SCHEDD#" where two schedds have it, and "41.[2-5]" is the rest of cluster 41.
 */
static const char *line_for(struct arena *arena, const char *program, const struct job *job)
{
    const char *mark = strchr(job->id, '#'), *id = mark ? mark + 1 : job->id;

    if (strchr(id, '['))
        id = arena_strndup(arena, id, strcspn(id, "."));
    if (!mark)
        return shell_line(arena, WORDS(program, id));
    return shell_line(arena, WORDS(program, "-name",
                                   arena_strndup(arena, job->id, (size_t)(mark - job->id)), id));
}

static const char *release(struct arena *arena, const struct job *job)
{
    return line_for(arena, "condor_release", job);
}

static const char *cancel(struct arena *arena, const struct job *job)
{
    return line_for(arena, "condor_rm", job);
}

static const char *change(struct arena *arena, const char *version, const struct job *job,
                          const struct job *wanted)
{
    struct buffer line = {0};

    (void)version;

    if (job->gpus == wanted->gpus && job->cpus == wanted->cpus &&
        job->mem_bytes == wanted->mem_bytes)
        return NULL;
    buffer_add_text(&line, line_for(arena, "condor_qedit", job));
    if (job->gpus != wanted->gpus)
        buffer_printf(&line, " RequestGPUs %" PRId64, wanted->gpus);
    if (job->cpus != wanted->cpus)
        buffer_printf(&line, " RequestCpus %" PRId64, wanted->cpus);
    if (job->mem_bytes != wanted->mem_bytes)
        buffer_printf(&line, " RequestMemory %" PRId64, wanted->mem_bytes / MIB);
    return buffer_finish(&line, arena);
}

/* Reads "10.0", or "010.000" as the analysis spells it. */
static bool scan_id(const char *text, int64_t id[2])
{
    return text && digits_scan(&text, &id[0]) == 0 && *text++ == '.' &&
           digits_scan(&text, &id[1]) == 0;
}

static struct analysis *analysis_for(struct analysis *analyses, size_t count, const char *text)
{
    int64_t wanted[2], id[2];

    for (size_t i = 0; i < count && scan_id(text, wanted); i++) {
        if (scan_id(analyses[i].job->id, id) && id[0] == wanted[0] && id[1] == wanted[1])
            return &analyses[i];
    }
    return NULL;
}

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool names(const char *expression, const char *name)
{
    for (const char *at = expression; (at = strcasestr(at, name)); at++) {
        if ((at == expression || !is_name_byte(at[-1])) && !is_name_byte(at[strlen(name)]))
            return true;
    }
    return false;
}

static const char *values_in(struct arena *arena, const char *clause, const text_list *definitions)
{
    text_list used = {0};

    VECTOR_EACH (definition, *definitions) {
        if (names(clause, arena_strndup(arena, *definition, strcspn(*definition, " "))))
            *VECTOR_PUSH(arena, used) = *definition;
    }
    return used.count ? text_join(arena, &used, ", ") : NULL;
}

/* "[7]   0  TARGET.Memory >= RequestMemory". A step that only joins earlier ones is left out. */
static void read_step(struct arena *arena, const char *line, const text_list *definitions,
                      struct analysis *analysis)
{
    struct clause clause = {0};

    line += strcspn(line, " ");
    line += strspn(line, " ");
    if (digits_scan(&line, &clause.machines) < 0)
        return;
    clause.text = line + strspn(line, " ");
    clause.values = values_in(arena, clause.text, definitions);
    if (*clause.text && !strchr(clause.text, '['))
        *VECTOR_PUSH(arena, analysis->clauses) = clause;
}

static void read_report(struct arena *arena, const char *text, struct analysis *analyses,
                        size_t count)
{
    text_list lines = text_split(arena, text, '\n'), definitions = {0};
    struct analysis *current = NULL;
    bool in_definitions = false;

    VECTOR_EACH (item, lines) {
        const char *line = *item, *id = text_after(line, "The Requirements expression for job ");
        const char *total = text_after(strstr(line, " Of "), " Of ");

        if (id) {
            current = analysis_for(analyses, count, id);
            /* Two schedds may have a job of this id, and there is no telling which is meant. */
            if (current && current->clauses.count)
                current = NULL;
            in_definitions = false;
        } else if (text_ends(line, "defines the following attributes:")) {
            definitions = (text_list){0};
            in_definitions = true;
        } else if (in_definitions) {
            *VECTOR_PUSH(arena, definitions) = line;
        } else if (current && *line == '[') {
            read_step(arena, line, &definitions, current);
        } else if (current && total) {
            digits_scan(&total, &current->machines);
        }
    }
}

/* Whether no slot at all meeting the clause shows that no machine could. Amounts are split among a
 * machine's slots, but a single GPU is always whole in one of them. */
static bool is_telling(const struct job *job, const char *clause)
{
    static const char *const passing[] = {
        "Memory",  "Cpus",         "Disk",        "GPUs", "State",           "Activity",
        "LoadAvg", "KeyboardIdle", "CurrentTime", "time", "FileSystemDomain"};

    if (names(clause, "AvailableGPUs"))
        return job->gpus == 1;
    for (size_t i = 0; i < ARRAY_LEN(passing); i++) {
        if (names(clause, passing[i]))
            return false;
    }
    return true;
}

/* One side of an "or" may well match nothing. */
static void mark_hopeless(struct analysis *machines, const struct analysis *slots, bool has_choice)
{
    VECTOR_EACH (clause, machines->clauses) {
        VECTOR_EACH (other, slots->clauses) {
            if (text_equal(clause->text, other->text) && !clause->machines && !other->machines &&
                slots->machines > 0 && !has_choice)
                clause->never = is_telling(machines->job, clause->text);
        }
    }
}

/* Whether the requirements have an "or" besides those that condor_submit adds for files and for
 * disk. */
static bool has_choice(const struct job *job)
{
    for (const char *at = job->constraints; at && (at = strstr(at, "||")); at++) {
        if (!text_starts(at, "|| (TARGET.HasFileTransfer") &&
            !text_starts(at, "|| (TARGET.Disk >= RequestDisk)"))
            return true;
    }
    return false;
}

static const char *const *analysis_argv(struct arena *arena, const char *slots,
                                        const struct analysis *analyses, size_t count)
{
    const char *const start[] = {"condor_q",        "-global",      "-wide",
                                 "-better-analyze", "-mconstraint", slots};
    const char **argv = ARENA_ARRAY(arena, const char *, ARRAY_LEN(start) + count + 1);
    size_t length = ARRAY_LEN(start);
    int64_t id[2];

    memcpy((void *)argv, (const void *)start, sizeof(start));
    for (size_t i = 0; i < count; i++) {
        if (scan_id(analyses[i].job->id, id))
            argv[length++] = arena_printf(arena, "%" PRId64 ".%" PRId64, id[0], id[1]);
    }
    return length > ARRAY_LEN(start) ? argv : NULL;
}

static bool has_hopeless_clause(const struct analysis *analysis)
{
    VECTOR_EACH (clause, analysis->clauses) {
        if (clause->never)
            return true;
    }
    return false;
}

/* HTCondor 25 leaves out the slots that jobs have carved off, unless it is given no others. A
 * clause that one of them meets only has to wait. The call fails or says nothing if there are none.
 */
static int try_busy_slots(struct runner *runner, struct analysis *analysis, size_t count,
                          struct error *err)
{
    struct arena *arena = runner->arena;
    struct analysis *busy = ARENA_ARRAY(arena, struct analysis, count);
    struct call call = {
        "match-busy", {analysis_argv(arena, "SlotType == \"Dynamic\"", analysis, count)}, true};

    if (runner_run(runner, &(struct call *){&call}, 1, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        busy[i] = (struct analysis){analysis[i].job, .machines = UNKNOWN};
    read_report(arena, call.process.out, busy, count);
    for (size_t i = 0; i < count; i++) {
        VECTOR_EACH (clause, analysis[i].clauses) {
            clause->never &= !call.process.timed_out;
            VECTOR_EACH (other, busy[i].clauses)
                clause->never &= !other->machines || !text_equal(clause->text, other->text);
        }
    }
    return 0;
}

/* The first call leaves out the slots that jobs have carved off, and so counts machines. */
static int analyse(struct runner *runner, struct analysis *analyses, size_t count,
                   struct error *err)
{
    struct arena *arena = runner->arena;
    struct analysis *of_slots = ARENA_ARRAY(arena, struct analysis, count);
    struct call machines = {"match-machines",
                            {analysis_argv(arena, "SlotType =!= \"Dynamic\"", analyses, count)}};
    struct call slots = {"match-slots",
                         {analysis_argv(arena, "SlotType =!= \"\"", analyses, count)}};
    bool is_in_doubt = false;

    if (!machines.process.argv)
        return 0;
    if (runner_run(runner, (struct call *const[]){&machines, &slots}, 2, err) < 0)
        return -1;
    memcpy(of_slots, analyses, count * sizeof(*analyses));
    read_report(arena, machines.process.out, analyses, count);
    read_report(arena, slots.process.out, of_slots, count);
    for (size_t i = 0; i < count; i++) {
        mark_hopeless(&analyses[i], &of_slots[i], has_choice(analyses[i].job));
        is_in_doubt |=
            has_hopeless_clause(&analyses[i]) && of_slots[i].machines == analyses[i].machines;
    }
    return is_in_doubt ? try_busy_slots(runner, analyses, count, err) : 0;
}

const struct queue_helper condor_queue_helper = {release, cancel, .change = change,
                                                 .analyse = analyse, .rank = condor_rank};
