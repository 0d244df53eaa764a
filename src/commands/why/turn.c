/* Why another person's job goes first, what used up one's share, and how soon that fades. */
#include "base/text.h"
#include "commands/why/inquiry.h"
#include "request/ranking_source.h"

#include <math.h>

static const char *const part_names[PRIORITY_PARTS] = {
    [PART_SHARE] = "because",
    [PART_AGE] = "by its longer wait",
    [PART_SIZE] = "by its size",
    [PART_PARTITION] = "by its partition",
    [PART_QOS] = "by its QoS",
    [PART_RESOURCES] = "by the resources that it asks for",
    [PART_NICE] = "by this job's nice value, as from --low-prio",
    [PART_SITE] = "by points that the site gives it",
};

static const struct ranking *ranking_of(struct inquiry *inquiry)
{
    if (inquiry->ranking)
        return inquiry->ranking;
    inquiry->ranking = request_ranking(inquiry->request, inquiry->doc, inquiry->snapshot);
    VECTOR_EACH (share, inquiry->ranking->shares)
        *map_place(inquiry->arena, &inquiry->shares,
                   arena_printf(inquiry->arena, "%s %s", share->account ? share->account : "",
                                share->user ? share->user : "")) = share;
    return inquiry->ranking;
}

/* Without accounts of its own, a scheduler knows a group's member as GROUP.USER. */
static const struct share *share_of(struct inquiry *inquiry, const char *account, const char *user)
{
    struct arena *arena = inquiry->arena;
    const struct share *share = map_get(
        &inquiry->shares, arena_printf(arena, "%s %s", account ? account : "", user ? user : ""));

    return share || !account || !user
               ? share
               : map_get(&inquiry->shares, arena_printf(arena, " %s.%s", account, user));
}

static double standing_of(struct inquiry *inquiry, const struct job *job)
{
    const struct share *share = job->user ? share_of(inquiry, job->account, job->user) : NULL;

    return share ? share->standing : NAN;
}

double turn_fair_share(struct inquiry *inquiry, const struct story *story)
{
    bool waits_its_turn =
        story->diagnosis.cause == CAUSE_PRIORITY || story->diagnosis.cause == CAUSE_HARDWARE;

    if (!inquiry->ranking && !waits_its_turn)
        return NAN;
    return ranking_of(inquiry)->lower_wins ? NAN : standing_of(inquiry, story->job);
}

static bool competes(const struct job *other, const struct job *job)
{
    enum cause cause = job_reason(other).cause;

    return other->phase == JOB_WAITING && other->user && !text_equal(other->user, job->user) &&
           (cause == CAUSE_PRIORITY || cause == CAUSE_HARDWARE || cause == CAUSE_UNSTATED) &&
           (!job->partition || text_lists_meet(other->partition, job->partition)) &&
           (job->gpus <= 0 || other->gpus > 0);
}

/* The first in line among other people's jobs, if it is ahead of JOB. */
static const struct job *rival_of(struct inquiry *inquiry, const struct job *job)
{
    bool by_standing = ranking_of(inquiry)->lower_wins;
    double best = by_standing ? -standing_of(inquiry, job) : (double)job->priority;
    const struct job *rival = NULL;

    VECTOR_EACH (other, inquiry->snapshot->jobs) {
        double rank = !competes(other, job) ? NAN
                      : by_standing         ? -standing_of(inquiry, other)
                                            : (double)other->priority;

        if (rank > best) {
            best = rank;
            rival = other;
        }
    }
    return rival;
}

bool turn_is_anothers(struct inquiry *inquiry, const struct job *job)
{
    return ranking_of(inquiry)->lower_wins && rival_of(inquiry, job);
}

/* The two sides of the comparison. */
struct contest {
    struct inquiry *inquiry;
    const struct ranking *ranking;
    const struct job *job, *rival;
    const struct share *own, *theirs;
    const char *whose; /* "your", or "alice's" */
    text_list *sentences;
};

static void PRINTF_LIKE(2, 3) say(const struct contest *contest, const char *format, ...)
{
    struct arena *arena = contest->inquiry->arena;
    va_list args;
    char *text;

    va_start(args, format);
    text = arena_vprintf(arena, format, args);
    va_end(args);
    if (text_starts(text, "your "))
        *text = 'Y';
    *VECTOR_PUSH(arena, *contest->sentences) = text;
}

static const char *standings_text(const struct contest *contest)
{
    struct arena *arena = contest->inquiry->arena;
    double own = contest->own->standing, theirs = contest->theirs->standing;
    int decimals = contest->ranking->lower_wins ? 0 : 2;

    while (decimals < 4 && own != theirs &&
           text_equal(real_format(arena, own, decimals), real_format(arena, theirs, decimals)))
        decimals++;
    return arena_printf(arena, "%s %s is %s and theirs %s", contest->whose,
                        contest->ranking->standing_name, real_format(arena, own, decimals),
                        real_format(arena, theirs, decimals));
}

static const struct job_priority *priority_of(const struct contest *contest, const struct job *job)
{
    return map_get(&contest->ranking->priorities, job->source_id ? job->source_id : job->id);
}

/* Returns whether the shares are what decides. */
static bool tell_decider(const struct contest *contest)
{
    const struct job_priority *own = contest->job->id ? priority_of(contest, contest->job) : NULL,
                              *theirs = priority_of(contest, contest->rival);
    bool has_shares = contest->own && contest->theirs &&
                      !isnan(contest->own->standing + contest->theirs->standing);
    struct arena *arena = contest->inquiry->arena;
    size_t most = 0;
    double gap = 0;

    if (!own || !theirs) {
        if (has_shares)
            say(contest, "%s has job %s waiting too: %s%s.", contest->rival->user,
                contest->rival->id, standings_text(contest),
                contest->ranking->lower_wins ? ", and the lower goes first" : "");
        return has_shares &&
               (contest->ranking->lower_wins || contest->own->standing < contest->theirs->standing);
    }
    for (size_t part = 0; part < PRIORITY_PARTS; part++) {
        if (theirs->parts[part] - own->parts[part] > gap) {
            gap = theirs->parts[part] - own->parts[part];
            most = part;
        }
    }
    if (gap > 0 && theirs->total > own->total)
        say(contest, "Job %s (%s) goes first, with priority %s against %s, mostly %s%s%s.",
            contest->rival->id, contest->rival->user, real_format(arena, theirs->total, 0),
            real_format(arena, own->total, 0),
            most == PART_SHARE && !has_shares ? "by fair share" : part_names[most],
            has_shares ? most == PART_SHARE ? " " : "; " : "",
            has_shares ? standings_text(contest) : "");
    return gap > 0 && most == PART_SHARE && has_shares;
}

static const char *use_text(const struct contest *contest, double use)
{
    return arena_printf(contest->inquiry->arena, "%s %s",
                        real_format(contest->inquiry->arena, use, use < 10 ? 2 : 0),
                        contest->ranking->use_unit);
}

static const struct share *parent_of(struct inquiry *inquiry, const struct share *account)
{
    const struct share *parent = account->parent ? share_of(inquiry, account->parent, NULL) : NULL;

    /* A parent is listed first, so that no input makes a loop. */
    return parent && parent < account ? parent : NULL;
}

static bool is_within(struct inquiry *inquiry, const struct share *share,
                      const struct share *account)
{
    const struct share *above = share_of(inquiry, share->account, NULL);

    while (above && above != account)
        above = parent_of(inquiry, above);
    return above != NULL;
}

/* Shares are compared where the tree of accounts forks: this is OWN's largest account that THEIRS
 * is not in, or else OWN itself. */
static const struct share *side_of(struct inquiry *inquiry, const struct share *own,
                                   const struct share *theirs)
{
    const struct share *side = own;

    for (const struct share *account = share_of(inquiry, own->account, NULL);
         account && !is_within(inquiry, theirs, account); account = parent_of(inquiry, account))
        side = account;
    return side;
}

static const char *name_of(const struct share *share)
{
    return share->user ? share->user : share->account;
}

/* Of an account it is all its use that counts, whoever in it ran the jobs. */
static void tell_account_use(const struct contest *contest, const struct share *own,
                             const struct share *theirs)
{
    const struct share *heaviest = contest->own;

    VECTOR_EACH (share, contest->ranking->shares) {
        if (share->user && share->use > heaviest->use && is_within(contest->inquiry, share, own))
            heaviest = share;
    }
    say(contest, "Account %s%s has lately used %s, and %s %s; %s part of that is %.0f%%%s.",
        own->account,
        text_equal(own->account, contest->own->account)
            ? ""
            : arena_printf(contest->inquiry->arena, ", which %s is in,", contest->own->account),
        use_text(contest, own->use), name_of(theirs), use_text(contest, theirs->use),
        contest->whose, 100 * contest->own->use / own->use,
        heaviest == contest->own ? ""
                                 : arena_printf(contest->inquiry->arena, ", and %s's %.0f%%",
                                                heaviest->user, 100 * heaviest->use / own->use));
}

static void tell_own_jobs(const struct contest *contest)
{
    struct inquiry *inquiry = contest->inquiry;
    const char *largest = past_largest_use(inquiry, contest->job);
    int64_t running = 0, gpus = 0, cpus = 0;

    VECTOR_EACH (job, inquiry->snapshot->jobs) {
        if (job->phase == JOB_HOLDING && text_equal(job->user, contest->job->user) &&
            text_equal(job->account, contest->job->account)) {
            running++;
            gpus += known_or(job->gpus, 0);
            cpus += known_or(job->cpus, 0);
        }
    }
    if (largest)
        say(contest, "%s largest use lately was %s.", contest->whose, largest);
    if (running)
        say(contest, "%s %s on %s add%s to it.", contest->whose,
            count_of(inquiry->arena, running, "running job"),
            gpus ? count_of(inquiry->arena, gpus, "GPU") : count_of(inquiry->arena, cpus, "CPU"),
            running == 1 ? "s" : "");
}

static void tell_recovery(const struct contest *contest, double own_use, double their_use)
{
    const struct ranking *ranking = contest->ranking;
    struct arena *arena = contest->inquiry->arena;
    double halvings = their_use > 0 ? log2(own_use / their_use) : NAN;

    if (!ranking->half_life_s)
        say(contest, "Past use does not fade here; it counts until the site resets it.");
    else if (known(ranking->half_life_s))
        say(contest, "Past use counts half after %s%s.",
            duration_format(arena, ranking->half_life_s),
            halvings > 0 && halvings < 20
                ? arena_printf(
                      arena, "; with no new use it would fall to what theirs is now in about %s",
                      duration_format(arena, llround(halvings * (double)ranking->half_life_s)))
                : "");
}

static void tell_use(const struct contest *contest)
{
    const struct share *own = side_of(contest->inquiry, contest->own, contest->theirs);
    const struct share *theirs = side_of(contest->inquiry, contest->theirs, contest->own);

    /* Two users' own figures say nothing where it is their accounts that are compared. */
    if (isnan(own->use + theirs->use) ||
        (own->user && theirs->user && own->account && !text_equal(own->account, theirs->account)))
        return;
    if (own->use <= theirs->use) {
        say(contest, "That is not for having used more, but by how the site divides the shares.");
        return;
    }
    if (!own->user)
        tell_account_use(contest, own, theirs);
    else
        say(contest, "%s recent use counts as %s, and theirs as %s.", contest->whose,
            use_text(contest, own->use), use_text(contest, theirs->use));
    tell_own_jobs(contest);
    tell_recovery(contest, own->use, theirs->use);
}

void turn_tell(struct inquiry *inquiry, struct story *story)
{
    const struct job *job = &story->diagnosis.request;
    struct contest contest = {inquiry, ranking_of(inquiry), job, rival_of(inquiry, job),
                              .sentences = &story->sentences};

    if (!contest.rival || !job->user)
        return;
    contest.own = share_of(inquiry, job->account, job->user);
    contest.theirs = share_of(inquiry, contest.rival->account, contest.rival->user);
    contest.whose = text_equal(job->user, inquiry->snapshot->caller)
                        ? "your"
                        : arena_printf(inquiry->arena, "%s's", job->user);
    /* Ten jobs of one person have one such story. */
    if (tell_decider(&contest) &&
        map_add(inquiry->arena, &inquiry->told_shares,
                arena_printf(inquiry->arena, "%s %s", job->user, job->account ? job->account : "")))
        tell_use(&contest);
}
