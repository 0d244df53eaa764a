#include "assess/waste/sums.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const struct waste_sums no_sums = {.gpu_hours = NAN,
                                          .cpu_hours = NAN,
                                          .wasted_gpu_hours = NAN,
                                          .contended_gpu_hours = NAN,
                                          .wasted_cpu_hours = NAN,
                                          .wasted_gib_hours = NAN,
                                          .wasted_cost = NAN,
                                          .last_start = UNKNOWN};

struct gpu_need {
    float gpus;
    int64_t runs;
};

/* A finding while it is being added up. */
struct tally {
    waste_sums_list by_account;
    VECTOR(struct gpu_need) gpu_needs;
    double measure_s, elapsed_s;
};

/* NULL comes last. */
static int compare_names(const char *a, const char *b)
{
    return a == b ? 0 : a && b ? strcmp(a, b) : !a - !b;
}

static int by_account(const void *a, const void *b)
{
    return compare_names(((const struct waste_sums *)a)->account,
                         ((const struct waste_sums *)b)->account);
}

static int by_most_gpu_hours(const void *left, const void *right)
{
    const struct waste_sums *a = left, *b = right;
    double more = real_or(b->gpu_hours, 0) - real_or(a->gpu_hours, 0);

    return more != 0 ? (more > 0) - (more < 0) : compare_names(a->account, b->account);
}

static void add_sums(struct waste_sums *to, const struct waste_sums *more)
{
    to->rules |= more->rules;
    to->jobs += more->jobs;
    to->batch_jobs += more->batch_jobs;
    to->interactive_jobs += more->interactive_jobs;
    real_add(&to->gpu_hours, more->gpu_hours);
    real_add(&to->cpu_hours, more->cpu_hours);
    real_add(&to->wasted_gpu_hours, more->wasted_gpu_hours);
    real_add(&to->contended_gpu_hours, more->contended_gpu_hours);
    real_add(&to->wasted_cpu_hours, more->wasted_cpu_hours);
    real_add(&to->wasted_gib_hours, more->wasted_gib_hours);
    real_add(&to->wasted_cost, more->wasted_cost);
    real_add(&to->unpriced_gpu_hours, more->unpriced_gpu_hours);
    to->last_start = MAX(to->last_start, more->last_start);
}

static struct waste_sums *part_for(struct arena *arena, waste_sums_list *parts, const char *account)
{
    struct waste_sums *added;

    VECTOR_EACH (part, *parts) {
        if (part->account == account)
            return part;
    }
    added = VECTOR_PUSH(arena, *parts);
    *added = no_sums;
    added->account = account;
    return added;
}

static void add_run(struct waste_sums *sums, const struct flagged_run *run, const struct hit *hit,
                    bool is_new_job)
{
    add_sums(sums, &(struct waste_sums){
                       .jobs = is_new_job,
                       .batch_jobs = is_new_job && run->interactive == TRUTH_NO,
                       .interactive_jobs = is_new_job && run->interactive == TRUTH_YES,
                       .gpu_hours = (double)run->gpus * run->elapsed_s / HOUR_S,
                       .cpu_hours = (double)run->cpus * run->elapsed_s / HOUR_S,
                       .wasted_gpu_hours = hit->wasted_gpu_hours,
                       .contended_gpu_hours = flagged_contended_hours(run, hit->wasted_gpu_hours),
                       .wasted_cpu_hours = hit->wasted_cpu_hours,
                       .wasted_gib_hours = hit->wasted_gib_hours,
                       .wasted_cost = flagged_cost(run, hit),
                       .unpriced_gpu_hours = isnan(run->gpu_price) ? hit->wasted_gpu_hours : 0,
                       .last_start = run->start_time,
                   });
}

static struct waste_sums total_of(struct arena *arena, const struct waste_sums *parts, size_t count)
{
    struct waste_sums total = no_sums;
    text_list accounts = {0};

    for (size_t i = 0; i < count; i++) {
        add_sums(&total, &parts[i]);
        if (parts[i].account)
            *VECTOR_PUSH(arena, accounts) = parts[i].account;
    }
    total.account = accounts.count ? text_join(arena, &accounts, ",") : NULL;
    return total;
}

struct demand demand_of(const struct flagged_run *run, const struct hit *hit)
{
    return (struct demand){
        run->needs,   hit->needed_nodes, run->needs.gpus, run->gpus, run->gpu_mem_gib / run->gpus,
        run->cluster, run->scheduler};
}

static const char *later_name(const char *a, const char *b)
{
    return !a || (b && compare_names(a, b) < 0) ? b : a;
}

static float most(float a, float b)
{
    return (float)real_most(a, b);
}

static void widen(struct demand *demand, struct demand more)
{
    demand->needs = (struct needs){most(demand->needs.mem_gib, more.needs.mem_gib),
                                   most(demand->needs.cores, more.needs.cores),
                                   most(demand->needs.gpus, more.needs.gpus),
                                   most(demand->needs.gpu_gib, more.needs.gpu_gib),
                                   most(demand->needs.time_s, more.needs.time_s)};
    demand->needed_nodes = most(demand->needed_nodes, more.needed_nodes);
    demand->gpus = real_most(demand->gpus, more.gpus);
    demand->gpu_gib = real_most(demand->gpu_gib, more.gpu_gib);
    demand->cluster = later_name(demand->cluster, more.cluster);
    demand->scheduler = later_name(demand->scheduler, more.scheduler);
}

static void count_gpu_need(struct arena *arena, struct tally *tally, float gpus)
{
    VECTOR_EACH (need, tally->gpu_needs) {
        if (need->gpus == gpus) {
            need->runs++;
            return;
        }
    }
    *VECTOR_PUSH(arena, tally->gpu_needs) = (struct gpu_need){gpus, 1};
}

static void add_hit(struct arena *arena, struct tally *tally, struct finding *finding,
                    const struct flagged_run *run, const struct hit *hit, bool is_new_job)
{
    if (tally->by_account.count) {
        widen(&finding->demand, demand_of(run, hit));
    } else {
        finding->demand = demand_of(run, hit);
        tally->measure_s = NAN;
    }
    add_run(part_for(arena, &tally->by_account, run->account), run, hit, is_new_job);
    real_add(&tally->measure_s, hit->measure * run->elapsed_s);
    tally->elapsed_s += run->elapsed_s;
    if (run->needs.gpus > 0)
        count_gpu_need(arena, tally, run->needs.gpus);
}

static void finish_finding(struct arena *arena, struct tally *tally, struct finding *finding)
{
    struct gpu_need usual = {NAN, 0};

    VECTOR_SORT(tally->by_account, by_most_gpu_hours);
    finding->sums = total_of(arena, tally->by_account.items, tally->by_account.count);
    finding->measure = tally->measure_s / tally->elapsed_s;
    VECTOR_EACH (need, tally->gpu_needs) {
        if (need->runs > usual.runs || (need->runs == usual.runs && need->gpus > usual.gpus))
            usual = *need;
    }
    finding->demand.usual_gpus = usual.gpus;
}

/* A slot of a hash table: a job in an account, and the rules that flagged its runs so far. */
struct job_seen {
    const struct flagged_run *first_run;
    uint64_t rules;
};

static struct job_seen *job_of(struct job_seen *slots, size_t count, const struct flagged_run *run)
{
    for (size_t i = (size_t)run->job % count;; i = (i + 1) % count) {
        const struct flagged_run *first = slots[i].first_run ? slots[i].first_run : run;

        if (first->job == run->job && first->account == run->account) {
            slots[i].first_run = first;
            return &slots[i];
        }
    }
}

struct person_sums person_add_up(struct arena *arena, const struct judged_person *person)
{
    struct person_sums sums = {0};
    struct tally tallies[MOST_RULES] = {0};
    struct arena *scratch = arena_create();
    size_t slot_count = 4 * person->runs.count + 1;
    struct job_seen *jobs = ARENA_ARRAY(scratch, struct job_seen, slot_count);

    PERSON_RUNS_EACH (run, person) {
        struct waste_sums *account = part_for(arena, &sums.by_account, run->account);
        struct job_seen *job = job_of(jobs, slot_count, run);
        struct hit worst = flagged_worst(run);

        add_run(account, run, &worst, !job->rules);
        RUN_HITS_EACH (hit, run) {
            if (!sums.by_rule[hit->rule])
                sums.by_rule[hit->rule] = ARENA_NEW(arena, struct finding);
            add_hit(scratch, &tallies[hit->rule], sums.by_rule[hit->rule], run, hit,
                    !(job->rules & rule_bit(hit->rule)));
            job->rules |= rule_bit(hit->rule);
        }
        account->rules |= job->rules;
    }
    VECTOR_SORT(sums.by_account, by_account);
    sums.all = total_of(arena, sums.by_account.items, sums.by_account.count);
    for (size_t i = 0; i < MOST_RULES; i++) {
        if (sums.by_rule[i])
            finish_finding(arena, &tallies[i], sums.by_rule[i]);
    }
    arena_destroy(scratch);
    return sums;
}
