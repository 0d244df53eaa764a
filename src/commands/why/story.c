/* A diagnosis, in plain words. */
#include "base/clock.h"
#include "base/text.h"
#include "commands/why/inquiry.h"
#include "model/hostlist.h"
#include "placement/outlook.h"
#include "placement/quota_caps.h"
#include "schedulers/scheduler.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS_NAMED = 3 };

struct teller {
    struct arena *arena;
    struct inquiry *inquiry;
    struct story *story;
    const struct job *job; /* as diagnosed */
};

static void PRINTF_LIKE(2, 3) say(const struct teller *teller, const char *format, ...)
{
    va_list args;
    char *text;

    va_start(args, format);
    text = arena_vprintf(teller->arena, format, args);
    va_end(args);
    *text = (char)toupper((unsigned char)*text);
    *VECTOR_PUSH(teller->arena, teller->story->sentences) = text;
}

/* Ends the story with a command, if the scheduler has one. */
static void offer(const struct teller *teller, const char *purpose, const char *command)
{
    teller->story->purpose = purpose;
    teller->story->command = inquiry_command(teller->inquiry, command);
}

const char *inquiry_time_text(const struct inquiry *inquiry, int64_t time)
{
    if (known(time) && llabs(time - inquiry->snapshot->time) < 6 * DAY_S)
        return time_format_as(inquiry->arena, time, "%a %H:%M");
    return time_format(inquiry->arena, time);
}

const char *inquiry_command(const struct inquiry *inquiry, const char *command)
{
    const struct scheduler *scheduler = scheduler_named(inquiry->snapshot->scheduler);
    const char *cluster = args_text(&inquiry->request->args, "cluster"), *setting;

    if (!command || !cluster || !scheduler || !scheduler->clusters ||
        !text_equal(cluster, inquiry->snapshot->cluster) ||
        text_starts(command, scheduler->clusters->variable))
        return command;
    setting = arena_printf(inquiry->arena, "%s=%s ", scheduler->clusters->variable,
                           shell_quote(inquiry->arena, cluster));
    return arena_printf(inquiry->arena, "%s%s", setting,
                        text_replace(inquiry->arena, command, " && ",
                                     arena_printf(inquiry->arena, " && %s", setting)));
}

static const char *until_text(const struct teller *teller, const struct job *job)
{
    if (!known(job->end_time))
        return "with no known end";
    return arena_printf(teller->arena, "until %s",
                        inquiry_time_text(teller->inquiry, job->end_time));
}

/* "job 8 (alice, 4 GPUs, until Fri 14:30), ... and 2 more" */
static const char *blockers_text(const struct teller *teller)
{
    const job_list *jobs = &teller->story->blockers;
    struct arena *arena = teller->arena;
    text_list parts = {0};

    for (size_t i = 0; i < jobs->count && i < MOST_JOBS_NAMED; i++) {
        const struct job *job = jobs->items[i];

        *VECTOR_PUSH(arena, parts) = arena_printf(
            arena, "job %s (%s, %s, %s)", job->id, job->user ? job->user : "owner hidden",
            job->gpus > 0 ? count_of(arena, job->gpus, "GPU") : count_of(arena, job->cpus, "CPU"),
            until_text(teller, job));
    }
    if (jobs->count == parts.count)
        return text_join(arena, &parts, ", ");
    return arena_printf(arena, "%s and %s more", text_join(arena, &parts, ", "),
                        count_format(arena, (int64_t)(jobs->count - parts.count)));
}

static void tell_reason(const struct teller *teller)
{
    const char *reason = teller->job->reason, *meaning = job_reason(teller->job).meaning;

    if (meaning)
        say(teller, "%s.", meaning);
    else if (reason)
        say(teller, "%s gives the reason '%s'.", teller->inquiry->snapshot->scheduler, reason);
    else
        say(teller, "%s gives no reason.", teller->inquiry->snapshot->scheduler);
}

static const char *cap_text(struct arena *arena, const struct cap *cap)
{
    if (cap->binds_only_when_full)
        return cap_rule_text(arena, cap);
    if (cap_is_budget(cap) || cap_blocks_for_good(cap) || !known(cap->used))
        return arena_printf(arena, "%s, and this job asks for %s", cap_rule_text(arena, cap),
                            cap_amount_text(arena, cap, cap->asked));
    return arena_printf(
        arena, "%s, with %s in use, and this job needs %s more", cap_rule_text(arena, cap),
        cap_amount_text(arena, cap, cap->used),
        (cap->resource == RESOURCE_MEMORY ? bytes_format : count_format)(arena, cap->asked));
}

static void tell_fillers(const struct teller *teller, const char *lead, const job_list *fillers,
                         const struct cap *cap)
{
    VECTOR_EACH (job, *fillers) {
        bool counts =
            !cap || cap->resource != RESOURCE_GPUS ||
            (cap->gpu_type ? gpu_set_count(&(*job)->gpu_types, cap->gpu_type) : (*job)->gpus) > 0;

        if (counts && (*job)->phase == JOB_HOLDING)
            *VECTOR_PUSH(teller->arena, teller->story->blockers) = *job;
    }
    jobs_sort_by_end(&teller->story->blockers);
    if (teller->story->blockers.count)
        say(teller, "%s %s.", lead, blockers_text(teller));
}

static void tell_throttle(const struct teller *teller)
{
    const struct queue_helper *queue_helper = teller->inquiry->queue_helper;
    const char *id = teller->job->id, *mark = strchr(id, '%');
    const char *array = arena_strndup(teller->arena, id, strcspn(id, "_") + 1);
    job_list siblings = {0};
    int64_t tasks = UNKNOWN;

    if (mark && digits_scan(&(const char *){mark + 1}, &tasks) == 0)
        say(teller, "Its array may run %s at a time, and that many are running.",
            count_of(teller->arena, tasks, "task"));
    else
        say(teller, "Its array is running as many tasks at a time as it may.");
    if (teller->story->in_full && text_ends(array, "_")) {
        VECTOR_EACH (job, teller->inquiry->snapshot->jobs) {
            if (text_starts(job->id, array))
                *VECTOR_PUSH(teller->arena, siblings) = job;
        }
        tell_fillers(teller, "They are", &siblings, NULL);
    }
    say(teller, "More hardware would not help.");
    if (known(tasks) && queue_helper->throttle)
        offer(teller, "Its owner set that limit, and can raise it",
              queue_helper->throttle(teller->arena, teller->job, 2 * tasks));
}

static void tell_limit(const struct teller *teller)
{
    const struct diagnosis *diagnosis = &teller->story->diagnosis;
    const struct cap *cap = &diagnosis->cap;

    if (job_reason(teller->job).detail == REASON_ARRAY_THROTTLE && !diagnosis->has_cap) {
        tell_throttle(teller);
        return;
    }
    if (!diagnosis->has_cap)
        say(teller, "%s (%s), but muster cannot read that limit's figures.",
            job_reason(teller->job).meaning, teller->job->reason);
    else
        say(teller, "%s.", cap_text(teller->arena, cap));
    if (diagnosis->has_cap && cap_is_budget(cap))
        say(teller, "%s",
            quota_outlook_text(teller->arena, &teller->inquiry->snapshot->policy, cap));
    else if (diagnosis->has_cap && cap_blocks_for_good(cap))
        say(teller, "It cannot start until that cap is raised or the job is changed.");
    else if (diagnosis->has_cap && teller->story->in_full)
        tell_fillers(teller, "The cap is filled by", cap->fillers, cap);
    if (diagnosis->has_cap && !cap_blocks(cap))
        say(teller,
            "The jobs that you can see do not fill it: some may be hidden, or have just ended.");
    say(teller, "More hardware would not help.");
}

static void tell_held(const struct teller *teller)
{
    const struct queue_helper *queue_helper = teller->inquiry->queue_helper;
    const char *reason = teller->job->reason, *meaning = job_reason(teller->job).meaning;
    const char *detail = reason && meaning ? strstr(reason, ": ") : NULL;

    if (detail)
        say(teller, "%s%s%s", meaning, detail, text_ends(detail, ".") ? "" : ".");
    else if (meaning || !reason)
        say(teller, "%s.", meaning ? meaning : "it is held");
    else
        say(teller, "It is held: %s%s", reason, text_ends(reason, ".") ? "" : ".");
    if (queue_helper->release)
        offer(teller,
              job_reason(teller->job).detail == REASON_HELD_BY_ADMIN
                  ? "An administrator can release it"
                  : "To release it",
              queue_helper->release(teller->arena, teller->job));
}

static void tell_root(const struct teller *teller, const struct chain *chain)
{
    const struct job *root = chain->root;
    struct arena *arena = teller->arena;
    const char *subject =
        chain->length == 1 ? arena_printf(arena, "job %s", root->id)
                           : arena_printf(arena, "the chain ends %s further on, at job %s, which",
                                          count_of(arena, chain->length - 1, "job"), root->id);
    struct story below = {root};

    *VECTOR_PUSH(arena, teller->story->blockers) = root;
    if (root->phase != JOB_WAITING) {
        say(teller, "%s is running, %s%s.", subject, until_text(teller, root),
            known(root->end_time) ? " at the latest" : "");
        return;
    }
    story_tell(teller->inquiry, &below);
    say(teller, "%s is waiting itself (%s). %s", subject, cause_name(below.diagnosis.cause),
        below.sentences.items[0]);
    if (below.diagnosis.cause == CAUSE_HELD)
        offer(teller, arena_printf(arena, "To release job %s", root->id), below.command);
}

static void tell_dependency(const struct teller *teller) /* NOLINT(misc-no-recursion) */
{
    struct inquiry *inquiry = teller->inquiry;
    const struct queue_helper *queue_helper = inquiry->queue_helper;
    const struct job *job = teller->story->job;
    const char *awaited = dependency_text(teller->arena, job, false), *failed;
    struct chain chain;

    if (!inquiry->dependencies)
        inquiry->dependencies = dependencies_create(teller->arena, inquiry->snapshot);
    chain = dependencies_follow(inquiry->dependencies, job);
    awaited = awaited ? awaited : "another job";
    failed = dependency_text(teller->arena, chain.root, true);
    if (chain.never && !chain.length)
        say(teller,
            "Its dependency can never be met: it waits for %s, and that can no longer happen.",
            failed ? failed : awaited);
    else if (chain.never)
        say(teller,
            "Its dependency can never be met: it waits for %s, and behind that job %s "
            "waits for %s, which can no longer happen.",
            awaited, chain.root->id, failed ? failed : "another job");
    else if (chain.loops)
        say(teller,
            "Its dependency can never be met: it waits for %s, and the jobs behind that "
            "wait for each other.",
            awaited);
    else
        say(teller, "It waits for %s.", awaited);

    if (!chain.never && !chain.loops && chain.length)
        tell_root(teller, &chain);
    else if ((chain.never || chain.loops) && queue_helper->drop_dependency)
        offer(
            teller,
            arena_printf(teller->arena, "Cancel it, or let job %s run regardless", chain.root->id),
            queue_helper->drop_dependency(teller->arena, chain.root));
    else if ((chain.never || chain.loops) && queue_helper->cancel)
        offer(teller, "To cancel it", queue_helper->cancel(teller->arena, job));
}

static void tell_impossible(const struct teller *teller)
{
    const struct diagnosis *diagnosis = &teller->story->diagnosis;
    const char *part = fit_text(teller->arena, teller->job, &diagnosis->ever);

    if (!part && diagnosis->unmet)
        part = arena_printf(teller->arena, "no machine meets %s", diagnosis->unmet->requirement);
    say(teller, "It can never start as it is: %s.", part ? part : job_reason(teller->job).meaning);
}

static void tell_ahead(const struct teller *teller)
{
    const struct ahead *ahead = &teller->story->ahead;
    const char *partition = teller->job->partition;
    struct arena *arena = teller->arena;
    const char *where = partition ? arena_printf(arena, " in partition %s", partition) : "";
    const char *verb = ahead->jobs > 1 ? "are" : "is";
    bool some_are_hidden = text_in_list(teller->inquiry->snapshot->policy.private_data, "jobs");

    if (!ahead->jobs && teller->story->in_full && turn_is_anothers(teller->inquiry, teller->job))
        return;
    if (!teller->job->id)
        verb = "would be";
    if (!ahead->jobs)
        say(teller, "No job that you can see %s ahead of it%s.", verb, where);
    else if (some_are_hidden)
        say(teller, "At least %s %s ahead of it%s.", count_of(arena, ahead->jobs, "job"), verb,
            where);
    else if (teller->job->gpus <= 0)
        say(teller, "%s %s ahead of it%s.", count_of(arena, ahead->jobs, "job"), verb, where);
    else if (ahead->rivals == ahead->jobs)
        say(teller, "%s that could take the same GPUs %s ahead of it%s.",
            count_of(arena, ahead->jobs, "job"), verb, where);
    else
        say(teller, "%s %s ahead of it%s; %s could take the same GPUs.",
            count_of(arena, ahead->jobs, "job"), verb, where,
            ahead->rivals ? count_format(arena, ahead->rivals) : "none");
}

static void tell_holders(const struct teller *teller)
{
    struct inquiry *inquiry = teller->inquiry;
    struct outlook outlook = outlook_for(teller->arena, inquiry->diagnoser->fitter, teller->job);

    teller->story->blockers = outlook.holders;
    if (!outlook.holders.count)
        return;
    say(teller, "The closest to having room %s %s, now held by %s.",
        outlook.nodes.count == 1 ? "is node" : "are nodes",
        hostlist_compress(teller->arena, &outlook.nodes), blockers_text(teller));
    if (outlook.room_time > inquiry->snapshot->time)
        say(teller, "Time limits free that room within %s, but another job may get it first.",
            duration_format(teller->arena, outlook.room_time - inquiry->snapshot->time));
}

static void tell_room(const struct teller *teller, const struct fit *now)
{
    const struct unmet *unmet = teller->story->diagnosis.unmet;
    struct arena *arena = teller->arena;

    if (unmet)
        say(teller, "As they are now, no machine meets %s.", unmet->requirement);
    else if (now->misfit != MISFIT_NONE)
        say(teller, "There is no room for it now: %s.", fit_text(arena, teller->job, now));
    else if (now->uncertain || teller->story->diagnosis.cause == CAUSE_HARDWARE)
        say(teller, "%s.",
            job_reason(teller->job).meaning ? job_reason(teller->job).meaning
                                            : "it waits for hardware that suits it");
    else
        say(teller, "%s %s room for it now%s.", count_of(arena, now->nodes, "node"),
            now->nodes == 1 ? "has" : "have",
            teller->story->ahead.jobs ? ", which may be kept for the jobs ahead" : "");
}

static void tell_estimates(const struct teller *teller)
{
    struct inquiry *inquiry = teller->inquiry;
    const char *past = teller->story->in_full
                           ? past_wait_text(teller->arena, past_wait_of(inquiry, teller->job))
                           : NULL;

    if (teller->job->start_time > inquiry->snapshot->time)
        say(teller, "%s's own estimate of its start is %s; that may move either way.",
            inquiry->snapshot->scheduler, inquiry_time_text(inquiry, teller->job->start_time));
    else if (teller->job->id && teller->story->in_full)
        say(teller, "%s gives no estimate of its start.", inquiry->snapshot->scheduler);
    if (past)
        say(teller, "%s.", past);
}

/* For hardware, priority and reservations: the job waits its turn. */
static void tell_turn(const struct teller *teller)
{
    struct story *story = teller->story;
    bool by_priority = story->diagnosis.cause == CAUSE_PRIORITY;
    struct fit now = diagnoser_fit_now(teller->inquiry->diagnoser, teller->job);

    story->ahead = queue_order_ahead(teller->inquiry->order, teller->job);
    if (by_priority && (story->ahead.jobs || !now.planned))
        tell_ahead(teller);
    if (by_priority && story->in_full)
        turn_tell(teller->inquiry, story);
    if (story->in_full || !by_priority || now.planned) {
        tell_room(teller, &now);
        if (story->in_full && now.misfit != MISFIT_NONE)
            tell_holders(teller);
    }
    if (!by_priority)
        tell_ahead(teller);
    /* Where people, not jobs, take turns, the order of the queue tells little. */
    if (!by_priority && story->in_full &&
        (story->ahead.rivals || teller->inquiry->queue_helper->analyse))
        turn_tell(teller->inquiry, story);
    if (teller->inquiry->queue_helper->analyse && teller->inquiry->request->snapshot &&
        teller->job->id)
        say(teller, "'muster why %s' checks whether any machine could ever run it.",
            teller->job->id);
    if (story->diagnosis.has_cap)
        say(teller, "A cap is in its way as well: %s.",
            cap_text(teller->arena, &story->diagnosis.cap));
    tell_estimates(teller);
}

static void tell_reservation(const struct teller *teller)
{
    VECTOR_EACH (reservation, teller->inquiry->snapshot->reservations) {
        if (!reservation->active && text_equal(reservation->name, teller->job->reservation)) {
            say(teller, "It waits for reservation %s, which begins %s.", reservation->name,
                inquiry_time_text(teller->inquiry, reservation->start_time));
            return;
        }
    }
    if (job_reason(teller->job).cause == CAUSE_RESERVATION)
        tell_reason(teller);
    tell_turn(teller);
}

static void tell_other(const struct teller *teller)
{
    const struct job *job = teller->job;
    struct fit now;

    if (job_reason(job).cause != CAUSE_UNSTATED) {
        tell_reason(teller);
        if (job_reason(job).detail == REASON_BEGIN_TIME && known(job->start_time))
            say(teller, "That time is %s.", inquiry_time_text(teller->inquiry, job->start_time));
        return;
    }
    now = diagnoser_fit_now(teller->inquiry->diagnoser, job);
    if (now.misfit != MISFIT_NONE)
        say(teller, "%s.", fit_text(teller->arena, job, &now));
    else if (job->id)
        say(teller,
            "%s gives no reason, and nothing seems to be in its way: it may not have had "
            "its turn yet.",
            teller->inquiry->snapshot->scheduler);
    else if (now.uncertain)
        say(teller, "Nothing seems to be in its way, but %s does not say what is free.",
            teller->inquiry->snapshot->scheduler);
    else
        say(teller, "Nothing seems to be in its way: %s %s room for it now, and no cap is full.",
            count_of(teller->arena, now.nodes, "node"), now.nodes == 1 ? "has" : "have");
    tell_estimates(teller);
}

static void tell_not_waiting(const struct teller *teller)
{
    struct story *story = teller->story;
    const struct job *job = story->job;

    story->diagnosis = (struct diagnosis){story_is_due(job) ? CAUSE_HARDWARE : CAUSE_OTHER, *job};
    if (story_is_due(job))
        say(teller, "Part of it is running, on %s; the rest waits for %s more.",
            count_of(teller->arena, job->gpus, "GPU"),
            count_format(teller->arena, job->gpus_awaited));
    else
        say(teller, "It is not waiting: its state is %s.", job->state ? job->state : "unknown");
}

/* Where the scheduler gives no reason and nothing else is in the way, the jobs ahead are. */
static bool is_behind_others(const struct teller *teller)
{
    return teller->story->diagnosis.cause == CAUSE_OTHER &&
           job_reason(teller->job).cause == CAUSE_UNSTATED &&
           queue_order_ahead(teller->inquiry->order, teller->job).rivals;
}

bool story_is_due(const struct job *job)
{
    return job->phase == JOB_WAITING || job->gpus_awaited > 0;
}

void story_tell(struct inquiry *inquiry, struct story *story) /* NOLINT(misc-no-recursion) */
{
    static void (*const tellers[CAUSE_COUNT])(const struct teller *) = {
        [CAUSE_LIMIT] = tell_limit,
        [CAUSE_DEPENDENCY] = tell_dependency,
        [CAUSE_HARDWARE] = tell_turn,
        [CAUSE_PRIORITY] = tell_turn,
        [CAUSE_HELD] = tell_held,
        [CAUSE_RESERVATION] = tell_reservation,
        [CAUSE_IMPOSSIBLE] = tell_impossible,
        [CAUSE_OTHER] = tell_other,
    };
    const struct teller teller = {inquiry->arena, inquiry, story, &story->diagnosis.request};

    story->ahead = (struct ahead){UNKNOWN, UNKNOWN, UNKNOWN};
    if (story->job->id && story->job->phase != JOB_WAITING) {
        tell_not_waiting(&teller);
        return;
    }
    story->diagnosis = diagnose(inquiry->diagnoser, story->job);
    if (is_behind_others(&teller))
        story->diagnosis.cause = CAUSE_PRIORITY;
    tellers[story->diagnosis.cause](&teller);
    if (inquiry->floor_text)
        say(&teller, "%s", inquiry->floor_text);
}
