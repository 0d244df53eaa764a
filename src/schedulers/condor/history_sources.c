#include "schedulers/condor/history_sources.h"

#include "base/text.h"

/* Unless it is given a limit, a schedd silently stops after HISTORY_HELPER_MAX_HISTORY ads. */
#define NO_SCAN_LIMIT "2000000000"

/* A NAME of NULL stands for what PROGRAM reads by itself: this machine's schedd, as a rule. */
static const char *const *schedd_argv(struct arena *arena, const char *const *program,
                                      const char *name, const char *const *options)
{
    text_list argv = {0};

    while (*program)
        *VECTOR_PUSH(arena, argv) = *program++;
    if (name) {
        *VECTOR_PUSH(arena, argv) = "-name";
        *VECTOR_PUSH(arena, argv) = name;
    }
    do
        *VECTOR_PUSH(arena, argv) = *options;
    while (*options++);
    return argv.items;
}

static struct call history_call(struct arena *arena, const char *name, const char *scan_limit,
                                const char *const *options, bool optional)
{
    return (struct call){
        "history",
        {schedd_argv(arena, WORDS("condor_history", "-scanlimit", scan_limit), name, options)},
        optional};
}

static int run_all(struct runner *runner, struct call *calls, size_t count, struct error *err)
{
    struct call **pointers = ARENA_ARRAY(runner->arena, struct call *, count);

    for (size_t i = 0; i < count; i++)
        pointers[i] = &calls[i];
    return runner_run(runner, pointers, count, err);
}

static const char *view_of(struct arena *arena, const text_list *silent, const text_list *capped)
{
    text_list gaps = {0};

    if (silent->count)
        *VECTOR_PUSH(arena, gaps) = arena_printf(arena, "those of %s, which gave no history",
                                                 text_join(arena, silent, ", "));
    if (capped->count)
        *VECTOR_PUSH(arena, gaps) =
            arena_printf(arena, "those of %s that lie beyond HISTORY_HELPER_MAX_HISTORY",
                         text_join(arena, capped, ", "));
    return gaps.count
               ? arena_printf(arena, "the jobs other than %s", text_join(arena, &gaps, ", and "))
               : NULL;
}

/* A schedd that gives two ads under a scan limit of one is too old to heed any. */
void history_sources_open(struct feed_session *session)
{
    struct runner *runner = session->runner;
    struct arena *arena = runner->arena;
    struct call listing = {
        "schedd-names", {WORDS("condor_status", "-schedd", "-af", "Name")}, true};
    text_list *sources = ARENA_NEW(arena, text_list), names = {0}, silent = {0}, capped = {0};
    struct error ignored;
    struct call *probes;

    session->site = sources;
    if (run_all(runner, &listing, 1, &ignored) == 0 && !listing.process.failure)
        names = text_split(arena, listing.process.out, '\n');
    text_list_sort(&names);
    probes = ARENA_ARRAY(arena, struct call, names.count);
    for (size_t i = 0; i < names.count; i++)
        probes[i] = history_call(arena, names.items[i], "1",
                                 WORDS("-limit", "2", "-af", "ClusterId"), true);
    run_all(runner, probes, names.count, &ignored);
    for (size_t i = 0; i < names.count; i++) {
        *VECTOR_PUSH(arena, *(probes[i].process.failure ? &silent : sources)) = names.items[i];
        if (!probes[i].process.failure && text_split(arena, probes[i].process.out, '\n').count > 1)
            *VECTOR_PUSH(arena, capped) = names.items[i];
    }
    session->view = view_of(arena, &silent, &capped);
    if (sources->count)
        return;
    *VECTOR_PUSH(arena, *sources) = NULL;
    if (names.count || listing.process.failure)
        session->view = "the jobs of this machine's own schedd";
}

int history_sources_ask(struct feed_session *session, const char *const *options,
                        struct call **calls, size_t *count, struct error *err)
{
    struct arena *arena = session->runner->arena;
    const text_list *sources = session->site;

    *count = sources->count;
    *calls = ARENA_ARRAY(arena, struct call, *count);
    for (size_t i = 0; i < *count; i++)
        (*calls)[i] = history_call(arena, sources->items[i], NO_SCAN_LIMIT, options, false);
    return run_all(session->runner, *calls, *count, err);
}

int history_sources_ask_queues(struct feed_session *session, const char *const *options,
                               struct call **calls, size_t *count, struct error *err)
{
    struct arena *arena = session->runner->arena;
    const text_list *sources = session->site;

    *count = sources->count;
    *calls = ARENA_ARRAY(arena, struct call, *count);
    for (size_t i = 0; i < *count; i++)
        (*calls)[i] = (struct call){
            "running-jobs",
            {schedd_argv(arena, WORDS("condor_q", "-allusers"), sources->items[i], options)},
            true};
    return run_all(session->runner, *calls, *count, err);
}
