/* Where plot gets its jobs, and which of their steps it takes. */
#include "base/text.h"
#include "commands/job/job_lookup.h"
#include "commands/plot/plot.h"
#include "demo/profiles.h"
#include "measure/ear/eacct.h"
#include "measure/ear/ear_reader.h"
#include "request/live_use.h"

#include <string.h>

enum { MOST_JOBS = 64, MOST_NAMED = 6 };

#define TURN_ON_EAR "'#SBATCH --ear=on' and '#SBATCH --ear-policy=monitoring'"
#define TURN_ON_LOOPS "'export EARL_REPORT_LOOPS=1'"

struct loader {
    struct plot *plot;
    VECTOR(struct eacct_query) queries;
    bool asked_eacct;
    text_list failures; /* what kept a job or a file from being shown */
    bool only_missing;  /* all of them are jobs that are not there */
};

bool plot_names_jobs(const struct plot *plot)
{
    const struct args *args = &plot->request->args;

    return args_given(args, "jobid") || args_given(args, "csv") || plot->request->demo_store;
}

static int read_queries(struct loader *loader, struct error *err)
{
    text_list ids = loader->plot->job_ids;

    if (ids.count > MOST_JOBS)
        return error_usage(err, "at most %d jobs can be compared", MOST_JOBS);
    VECTOR_EACH (id, ids) {
        struct eacct_query query = {0};
        bool is_new = true;

        if (profile_id_parse(*id, &query.job, &query.step) < 0)
            return error_usage(err,
                               "'%s' is not a job's own number such as 4711, 4711.0 or "
                               "4711.sb; files go after -c",
                               *id);
        VECTOR_EACH (earlier, loader->queries)
            is_new &= earlier->job != query.job || earlier->step != query.step;
        if (is_new)
            *VECTOR_PUSH(loader->plot->arena, loader->queries) = query;
    }
    return 0;
}

static void add_failure(struct loader *loader, const char *text, bool is_missing)
{
    loader->only_missing = is_missing && (loader->only_missing || !loader->failures.count);
    *VECTOR_PUSH(loader->plot->arena, loader->failures) = arena_strdup(loader->plot->arena, text);
}

static int read_profiles(struct loader *loader, struct error *err)
{
    struct plot *plot = loader->plot;
    text_list paths = args_all(&plot->request->args, "csv");

    VECTOR_EACH (path, paths) {
        struct error failure = {0};
        struct input *input;

        if (input_open(plot->arena, *path, &input, &failure) < 0 ||
            ear_read(plot->set, input, input_name(input), &failure) < 0)
            add_failure(loader, failure.text, false);
    }
    if (paths.count) {
        document_fact(plot->doc, "Source",
                      paths.count > 2 ? count_of(plot->arena, (int64_t)paths.count, "file")
                                      : text_join(plot->arena, &paths, ", "));
        return 0;
    }
    if (plot->request->demo_store) {
        const char *text = demo_profiles_text(plot->arena, plot->request->now);

        return ear_read(plot->set, input_of_text(plot->arena, "demo", text, strlen(text)), "demo",
                        err);
    }
    loader->asked_eacct = true;
    document_fact(plot->doc, "Source", "eacct");
    return eacct_fetch(plot->set, loader->queries.items, loader->queries.count, err);
}

static bool is_viewers(const struct request *request, const struct profile *profile)
{
    return request_may_see_use(request, profile->user, NULL);
}

/* EAR's account is not the scheduler's, so the job's record says whose it is. */
static bool record_allows(const struct request *request, const struct job_search *search,
                          const struct profile *profile)
{
    for (size_t i = 0; search->name.number == profile->job && i < search->runs.count; i++) {
        const struct run *run = search->runs.items[i];

        if (text_equal(run->source_id ? run->source_id : run->id, search->name.id) &&
            (!profile->user || text_equal(profile->user, run->user)) &&
            request_may_see_use(request, run->user, run->account))
            return true;
    }
    return false;
}

static int find_visible(struct plot *plot, struct error *err)
{
    struct request *request = plot->request;
    job_searches searches = {0};
    struct map seen = {0};
    const char *where;

    VECTOR_EACH (profile, plot->set->profiles) {
        const char *id = profile_id(plot->arena, (*profile)->job, UNKNOWN);

        if (!is_viewers(request, *profile) && map_add(plot->arena, &seen, id))
            *VECTOR_PUSH(plot->arena, searches) =
                (struct job_search){job_name_read(plot->arena, id)};
    }
    if (searches.count && job_lookup(request, document_create(plot->arena, "plot", request->now),
                                     &searches, &where, err) < 0)
        return -1;
    VECTOR_EACH (profile, plot->set->profiles) {
        bool is_visible = is_viewers(request, *profile);

        VECTOR_EACH (search, searches)
            is_visible |= record_allows(request, search, *profile);
        if (is_visible)
            *VECTOR_PUSH(plot->arena, plot->visible) = *profile;
    }
    return 0;
}

/* In order. JOB may be UNKNOWN, for those of all jobs. */
static profile_list steps_of(const struct plot *plot, int64_t job)
{
    profile_list steps = {0};

    VECTOR_EACH (profile, plot->visible) {
        if (!known(job) || (*profile)->job == job)
            *VECTOR_PUSH(plot->arena, steps) = *profile;
    }
    return steps;
}

static bool has_metrics(const struct profile *profile)
{
    struct subject subject = subject_of_step(profile);

    return subject_has_metrics(&subject, RECORD_AVERAGE) ||
           subject_has_metrics(&subject, RECORD_SAMPLE);
}

static const char *list_ids(struct arena *arena, const profile_list *steps)
{
    text_list ids = {0};

    VECTOR_EACH (step, *steps)
        *VECTOR_PUSH(arena, ids) = (*step)->id;
    return text_join_some(arena, &ids, MOST_NAMED);
}

static void take(struct plot *plot, const struct profile *profile)
{
    struct subject subject = subject_of_step(profile);

    *VECTOR_PUSH(plot->arena, plot->steps) = (struct plotted){subject, subject_summarise(&subject)};
}

static void take_once(struct plot *plot, const struct profile *profile)
{
    VECTOR_EACH (step, plot->steps) {
        if (step->subject.profile == profile)
            return;
    }
    take(plot, profile);
}

/* If no step has metrics, the batch script spans the others and so has the job's energy. */
static const struct profile *fallback_step(const profile_list *steps)
{
    const struct profile *last = steps->items[steps->count - 1];

    return last->step == STEP_BATCH ? last : steps->items[0];
}

static void take_best_step(struct plot *plot, const profile_list *steps)
{
    profile_list measured = {0};

    VECTOR_EACH (step, *steps) {
        if (has_metrics(*step))
            *VECTOR_PUSH(plot->arena, measured) = *step;
    }
    take_once(plot, measured.count ? measured.items[0] : fallback_step(steps));
    if (measured.count > 1)
        document_note(plot->doc, "This is step %s; the steps with metrics are %s.",
                      measured.items[0]->id, list_ids(plot->arena, &measured));
    else if (measured.count && measured.items[0]->step != 0)
        document_note(plot->doc, "This is step %s, as step 0 has no metrics.",
                      measured.items[0]->id);
}

static void report_missing(struct loader *loader, const struct eacct_query *query)
{
    struct arena *arena = loader->plot->arena;
    const char *id = profile_id(arena, query->job, query->step);
    profile_list others = steps_of(loader->plot, query->job);

    if (!others.count && !loader->asked_eacct)
        others = steps_of(loader->plot, UNKNOWN);
    if (others.count)
        add_failure(
            loader,
            arena_printf(arena, "there is no job %s among %s", id, list_ids(arena, &others)), true);
    else if (loader->asked_eacct || !loader->failures.count)
        add_failure(
            loader,
            arena_printf(arena,
                         "EAR has no job %s: it keeps steps that have ended, and shows "
                         "you only your own; to be recorded, a job's script needs " TURN_ON_EAR
                         ", and for timelines " TURN_ON_LOOPS,
                         id),
            true);
}

static void answer_query(struct loader *loader, const struct eacct_query *query)
{
    struct plot *plot = loader->plot;
    profile_list steps = steps_of(plot, query->job);
    bool found = steps.count && !known(query->step);

    if (found)
        take_best_step(plot, &steps);
    VECTOR_EACH (step, steps) {
        if ((*step)->step == query->step) {
            take_once(plot, *step);
            found = true;
        }
    }
    /* The cause may quote a job that the viewer must not see. */
    if (query->failure)
        add_failure(loader,
                    arena_printf(
                        plot->arena, "job %s: %s", profile_id(plot->arena, query->job, query->step),
                        found || !plot->request->scope ? query->failure
                                                       : "eacct failed; staff can see why"),
                    false);
    else if (!found)
        report_missing(loader, query);
}

/* Every step with metrics, and one step of each job that has none. */
static void take_all(struct plot *plot)
{
    profile_list all = steps_of(plot, UNKNOWN);

    for (size_t first = 0, end = 0; first < all.count; first = end) {
        size_t taken = plot->steps.count;

        for (; end < all.count && all.items[end]->job == all.items[first]->job; end++) {
            if (has_metrics(all.items[end]))
                take(plot, all.items[end]);
        }
        if (plot->steps.count == taken)
            take(plot, fallback_step(&(profile_list){all.items + first, end - first}));
    }
}

static bool job_has_metrics(const struct profile *step)
{
    VECTOR_EACH (other, step->set->profiles) {
        if ((*other)->job == step->job && has_metrics(*other))
            return true;
    }
    return false;
}

enum gap { GAP_METRICS, GAP_SCRIPT, GAP_LOOPS, GAP_AVERAGES, GAP_PROCESSES };

static bool has_gap(const struct plotted *step, enum gap gap)
{
    const struct summary *summary = &step->summary;
    const struct profile *profile = step->subject.profile;

    switch (gap) {
    case GAP_METRICS:
        return !summary->has_metrics && !(profile->step == STEP_BATCH && job_has_metrics(profile));
    case GAP_SCRIPT:
        return profile->step == STEP_BATCH;
    case GAP_LOOPS:
        return summary->has_metrics && !subject_records(&step->subject, RECORD_SAMPLE);
    case GAP_AVERAGES:
        return summary->source == RECORD_SAMPLE && summary->energy_kwh > 0;
    default:
        return summary->has_several_processes;
    }
}

static void note_gaps(const struct plot *plot)
{
    static const struct {
        const char *before, *after;
    } sentences[] = {
        [GAP_METRICS] = {"EAR's library was not enabled for",
                         ": there is only time and energy. Put " TURN_ON_EAR
                         " in the job script, and start the program with srun."},
        [GAP_SCRIPT] = {"The energy of", " is the batch script's, and includes that of its steps."},
        [GAP_LOOPS] = {"No loops, and so no timelines, for",
                       ". Put " TURN_ON_LOOPS " in the job script; 'eacct -r' saves them."},
        [GAP_AVERAGES] = {"Only loops were read for",
                          ": time and energy miss the start and the end, and are a little low."},
        [GAP_PROCESSES] = {"A node has several rows of averages in",
                           ": energy sums them as eacct does, too high if they ran side by side."},
    };

    for (size_t gap = 0; gap < ARRAY_LEN(sentences); gap++) {
        profile_list steps = {0};

        VECTOR_EACH (step, plot->steps) {
            if (has_gap(step, (enum gap)gap))
                *VECTOR_PUSH(plot->arena, steps) = (struct profile *)step->subject.profile;
        }
        if (steps.count)
            document_note(plot->doc, "%s %s%s", sentences[gap].before,
                          list_ids(plot->arena, &steps), sentences[gap].after);
    }
}

static void note_faults(const struct plot *plot)
{
    /* They may quote the rows of a job that the viewer must not see. */
    if (plot->request->scope) {
        if (plot->set->problems.count)
            document_note(plot->doc, "Some rows could not be read; staff can see which.");
        return;
    }
    VECTOR_EACH (problem, plot->set->problems)
        document_note(plot->doc, "%s", *problem);
    if (plot->set->repeats)
        document_note(plot->doc, "Rows that were there twice count once: %s.",
                      count_format(plot->arena, plot->set->repeats));
}

int plot_load(struct plot *plot, struct error *err)
{
    struct loader loader = {plot};

    if (read_queries(&loader, err) < 0 || read_profiles(&loader, err) < 0)
        return -1;
    profile_set_finish(plot->set);
    if (find_visible(plot, err) < 0)
        return -1;
    VECTOR_EACH (query, loader.queries)
        answer_query(&loader, query);
    if (!loader.queries.count)
        take_all(plot);
    if (!plot->steps.count)
        return (loader.only_missing ? error_missing : error_set)(
            err, "%s",
            loader.failures.count ? text_join(plot->arena, &loader.failures, "; ")
                                  : "there is no job to plot");
    plot->doc->failed = loader.failures.count;
    VECTOR_EACH (failure, loader.failures)
        document_note(plot->doc, "Not shown: %s.", *failure);
    note_faults(plot);
    note_gaps(plot);
    return 0;
}
