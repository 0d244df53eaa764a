#include "assess/waste/judge.h"

#include "assess/sizing.h"
#include "assess/waste/site_rule.h"
#include "base/text.h"
#include "measure/cover.h"
#include "measure/gpu_touch.h"
#include "query/run_function.h"

#include <glib.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* All that evidence_of(), size_for() and the rules read. */
#define READ_COLUMNS                                                                           \
    GPU_TOUCH_COLUMNS                                                                          \
    "," WHOLE_USE_COLUMNS                                                                      \
    ",state,kind,application,elapsed_s,time_limit_s,nodes,cpus,req_cpus,mem_bytes,cpu_source," \
    "mem_estimated,mem_source,fullest_node_bytes,node_use,steps,preempted,"                    \
    "submit_time,start_time,end_time,"                                                         \
    "cluster,scheduler,id,source_id,array_task,name,user,account,partition,qos,gpu_type,gpu_types"

enum { MOST_RUNS_TOGETHER = 128 };

/* A row of judged.sql. */
struct priced_run {
    struct run run;
    double gpu_price, cpu_price;
};

struct judge {
    struct arena *arena;
    struct waste *waste;
    const struct map *site_jobs;
    struct limits limits[MOST_RULES];
    pthread_mutex_t lock;
    struct map names; /* one copy of each text that many runs have */
    /* By a value of that column, the rules that do not apply to it. */
    struct map exempt_accounts, exempt_qos, exempt_partitions;
    bool has_exemptions;
    double gpu_s, measured_gpu_s, cpu_s, measured_cpu_s;
};

static double gib_of(int64_t bytes)
{
    return real_of(bytes) / GIB;
}

static struct judged_run weigh(const struct run *run, const node_kinds *hardware)
{
    struct evidence evidence = evidence_of(run);
    struct size size = size_for(run, &evidence);
    double gpu_mem_gib = gib_of(run->gpu_mem_bytes), used_gib = gib_of(evidence.gpu_mem_used_bytes);

    return (struct judged_run){
        .run = run,
        .hardware = hardware,
        .interactive = run_is_interactive(run),
        .gpus_touched = evidence.gpus_touched,
        .hours = (double)run->elapsed_s / HOUR_S,
        .time_limit_s = real_of(run->time_limit_s),
        .nodes = real_of(run->nodes),
        .cpus = real_of(run->cpus),
        .cores = real_of(evidence.cores),
        .busy_cores = evidence.busy_cores,
        .mem_gib = gib_of(run->mem_bytes),
        .mem_used_gib = gib_of(evidence.mem_used_bytes),
        .gpus = real_of(run->gpus),
        .gpu_pct = evidence.gpu_pct,
        .gpu_mem_gib = gpu_mem_gib,
        .gpu_mem_used_gib = used_gib,
        .gpu_mem_pct = gpu_mem_gib > 0 ? 100 * used_gib / gpu_mem_gib : NAN,
        .most_gpu_mem_gib = gib_of(evidence.most_gpu_mem_bytes),
        .fullest_gpu_gib = gib_of(evidence.fullest_gpu_bytes),
        .knows_each_gpu = run->gpus > 1 && (!isnan(evidence.gpu_pct) || isnan(run->gpu_cover_pct)),
        .knows_each_node =
            run->nodes > 1 && (!isnan(evidence.busy_cores) || isnan(run->cpu_cover_pct)),
        .needs = {(float)gib_of(size.mem_bytes), (float)real_of(size.cores),
                  (float)real_of(size.gpus), (float)gib_of(size.gpu_mem_bytes),
                  (float)real_of(size.time_limit_s)},
    };
}

static unsigned when(bool condition, unsigned needs)
{
    return condition ? needs : 0;
}

static unsigned needs_met(const struct judged_run *job)
{
    unsigned of_gpus = when(job->gpus_touched != TRUTH_UNKNOWN, NEED_GPU_USE | NEED_ANY_USE) |
                       when(!isnan(job->gpu_mem_used_gib), NEED_GPU_MEMORY) |
                       when(!isnan(job->gpu_mem_gib), NEED_GPU_SIZE) |
                       when(!isnan(job->gpu_pct), NEED_GPU_UTILIZATION);

    return when(job->gpus > 0, of_gpus) |
           when(count_idle_gpus(job, 0).measured > 1, NEED_EACH_GPU) |
           when(count_idle_nodes(job, 0).measured > 1, NEED_EACH_NODE) |
           when(!isnan(job->busy_cores), NEED_CPU_TIME | NEED_ANY_USE) |
           when(!isnan(job->mem_used_gib + job->mem_gib), NEED_MEMORY) |
           when(!isnan(job->time_limit_s), NEED_TIME_LIMIT) |
           when(job->interactive != TRUTH_UNKNOWN, NEED_JOB_KIND) |
           when(!isnan(job->nodes + job->gpus), NEED_ALLOCATION);
}

/* Without a run that could have some data, that data is not lacking. */
static unsigned needs_possible(const struct judged_run *job)
{
    return NEED_CPU_TIME | NEED_MEMORY | NEED_TIME_LIMIT | NEED_JOB_KIND | NEED_ANY_USE |
           NEED_ALLOCATION | when(!(job->gpus <= 1), NEED_EACH_GPU) |
           when(!(job->nodes <= 1), NEED_EACH_NODE) |
           when(job->gpus != 0,
                NEED_GPU_USE | NEED_GPU_MEMORY | NEED_GPU_SIZE | NEED_GPU_UTILIZATION);
}

static void count_measured(struct judge *judge, struct judged_person *person,
                           const struct judged_run *job)
{
    struct waste_coverage *coverage = &judge->waste->coverage;
    double elapsed_s = (double)job->run->elapsed_s;
    double gpu_s = real_or(job->gpus * elapsed_s, 0), cpu_s = real_or(job->cpus * elapsed_s, 0);

    coverage->runs++;
    coverage->needs_met |= needs_met(job);
    coverage->needs_possible |= needs_possible(job);
    judge->gpu_s += gpu_s;
    judge->cpu_s += cpu_s;
    person->gpu_runs += job->gpus > 0;
    person->used_a_gpu |= job->gpus_touched == TRUTH_YES;
    if (job->gpus > 0 && job->gpus_touched != TRUTH_UNKNOWN) {
        judge->measured_gpu_s += gpu_s;
        real_add(&person->measured_gpu_s, gpu_s);
    }
    if (!isnan(job->busy_cores)) {
        judge->measured_cpu_s += cpu_s;
        person->measured_cpu_runs++;
    }
}

static const char *folded(struct arena *arena, const char *text)
{
    return arena_adopt(arena, g_utf8_strdown(text, -1));
}

/* The rules whose list of exemptions at OFFSET has one of the comma list NAMES, in any letter case.
 * KNOWN remembers the answers. */
static uint64_t rules_exempting(struct judge *judge, struct map *known, size_t offset,
                                const char *names)
{
    struct arena *arena = judge->arena;
    uint64_t *rules = map_get(known, names);

    if (rules || !names)
        return rules ? *rules : 0;
    *map_place(arena, known, arena_strdup(arena, names)) = rules = ARENA_NEW(arena, uint64_t);
    for (size_t i = 0; i < judge->waste->policy->rules.count; i++) {
        const char *exempt = (const char *)&judge->waste->policy->rules.items[i].exempt;
        const char *list = *(const char *const *)(exempt + offset);

        if (list && text_lists_meet(folded(arena, list), folded(arena, names)))
            *rules |= rule_bit((int)i);
    }
    return *rules;
}

static uint64_t exempt_rules(struct judge *judge, const struct run *run)
{
    if (!judge->has_exemptions)
        return 0;
    return rules_exempting(judge, &judge->exempt_accounts, offsetof(struct exemptions, accounts),
                           run->account) |
           rules_exempting(judge, &judge->exempt_qos, offsetof(struct exemptions, qos), run->qos) |
           rules_exempting(judge, &judge->exempt_partitions,
                           offsetof(struct exemptions, partitions), run->partition);
}

static struct judged_person *person_of(struct judge *judge, const char *user)
{
    struct waste *waste = judge->waste;
    struct judged_person *person = map_get(&waste->people_by_user, user);

    if (person)
        return person;
    person = *VECTOR_PUSH(judge->arena, waste->judged_people) =
        ARENA_NEW(judge->arena, struct judged_person);
    *person = (struct judged_person){arena_strdup(judge->arena, user), .measured_gpu_s = NAN};
    *map_place(judge->arena, &waste->people_by_user, person->user) = person;
    for (size_t i = 0; i < waste->policy->rules.count; i++) {
        const char *users = waste->policy->rules.items[i].exempt.users;

        if (users && text_in_list(users, user))
            person->exempt_rules |= rule_bit((int)i);
    }
    return person;
}

static const char *shared_name(struct judge *judge, const char *name)
{
    char *copy = name ? map_get(&judge->names, name) : NULL;

    if (name && !copy) {
        copy = arena_strdup(judge->arena, name);
        *map_place(judge->arena, &judge->names, copy) = copy;
    }
    return copy;
}

static const gpu_set *kept_gpu_types(struct judge *judge, const struct run *run)
{
    gpu_set *types = run->gpu_types.count ? ARENA_NEW(judge->arena, gpu_set) : NULL;

    for (size_t i = 0; types && i < run->gpu_types.count; i++)
        gpu_set_add(judge->arena, types, shared_name(judge, run->gpu_types.items[i].type),
                    run->gpu_types.items[i].count);
    return types;
}

static int64_t job_key(const struct run *run)
{
    uint64_t key = map_hash(run->cluster);

    key = key * 31 + map_hash(run->source_id);
    key = key * 31 + map_hash(run->id);
    return (int64_t)((key * 31 + (uint64_t)run->array_task) & INT64_MAX);
}

static void *take_room(struct arena *arena, struct judged_person *person, size_t bytes)
{
    if (person->room_bytes < bytes) {
        person->room_bytes = bytes * MIN(person->runs.count / 16 + 1, MOST_RUNS_TOGETHER);
        person->room = arena_take(arena, person->room_bytes);
    }
    person->room += bytes;
    person->room_bytes -= bytes;
    return person->room - bytes;
}

static void keep_run(struct judge *judge, struct judged_person *person,
                     const struct judged_run *job, const struct hit *hits, int hit_count)
{
    const struct run *run = job->run;
    const struct priced_run *priced = (const struct priced_run *)run;
    struct arena *arena = judge->arena;
    size_t bytes = (size_t)hit_count * sizeof(*hits);
    struct flagged_run *kept = take_room(arena, person, sizeof(*kept) + bytes);

    *VECTOR_PUSH(arena, person->runs) = kept;
    *kept = (struct flagged_run){
        .id = arena_strdup(arena, run->id),
        .name = arena_strdup(arena, run->name),
        .state = shared_name(judge, run->state),
        .gpu_type = shared_name(judge, run->gpu_type),
        .scheduler = shared_name(judge, run->scheduler),
        .cluster = shared_name(judge, run->cluster),
        .account = shared_name(judge, run->account),
        .gpu_types = kept_gpu_types(judge, run),
        .job = job_key(run),
        .start_time = run->start_time,
        .gpu_price = priced->gpu_price,
        .cpu_price = priced->cpu_price,
        .mem_gib = (float)job->mem_gib,
        .gpu_mem_gib = (float)job->gpu_mem_gib,
        .unused_gpu_mem_gib = (float)(job->gpu_mem_gib - job->gpu_mem_used_gib),
        .contended_share = NAN,
        .hit_count = hit_count,
        .elapsed_s = (int32_t)run->elapsed_s,
        .time_limit_s = (float)job->time_limit_s,
        .nodes = (float)job->nodes,
        .cpus = (float)job->cpus,
        .cores = (float)job->cores,
        .gpus = (float)job->gpus,
        .needs = job->needs,
        .interactive = job->interactive,
    };
    memcpy(kept->hits, hits, bytes);
}

struct verdict {
    struct judged_run job;
    size_t first_hit, end_of_hits; /* in the list for all runs of its chunk */
};

typedef VECTOR(struct hit) hit_list;

static void apply_rules(const struct judge *judge, struct arena *scratch, struct verdict *verdict,
                        hit_list *hits)
{
    const struct waste_policy *policy = judge->waste->policy;
    const struct run *run = verdict->job.run;

    verdict->first_hit = hits->count;
    for (int i = 0; i < (int)policy->rules.count; i++) {
        struct hit hit = {.measure = NAN, .needed_nodes = NAN, .rule = i};
        rule_test *test = policy->rules.items[i].test;

        if (!((double)run->elapsed_s < MINUTE_S * judge->limits[i].min_minutes) &&
            (test ? test(&verdict->job, &judge->limits[i], &hit)
                  : site_rule_flags(&judge->site_jobs[i], run, &hit)))
            *VECTOR_PUSH(scratch, *hits) = hit;
    }
    verdict->end_of_hits = hits->count;
}

/* Only this changes the judge, so it is done under the lock. */
static void record_verdict(struct judge *judge, const struct verdict *verdict, const hit_list *hits)
{
    struct judged_person *person = person_of(judge, verdict->job.run->user);
    uint64_t exempt = person->exempt_rules | exempt_rules(judge, verdict->job.run);
    struct hit counted[MOST_RULES];
    int count = 0;

    count_measured(judge, person, &verdict->job);
    for (size_t i = verdict->first_hit; i < verdict->end_of_hits; i++) {
        if (!(exempt & rule_bit(hits->items[i].rule)))
            counted[count++] = hits->items[i];
    }
    if (count)
        keep_run(judge, person, &verdict->job, counted, count);
}

static void judge_runs(void *context, struct arena *scratch, const void *records, size_t count)
{
    struct verdict *verdicts = arena_take(scratch, count * sizeof(*verdicts));
    const struct priced_run *rows = records;
    struct judge *judge = context;
    hit_list hits = {0};

    for (size_t i = 0; i < count; i++) {
        verdicts[i].job = weigh(&rows[i].run, &judge->waste->hardware);
        apply_rules(judge, scratch, &verdicts[i], &hits);
    }
    pthread_mutex_lock(&judge->lock);
    for (size_t i = 0; i < count; i++)
        record_verdict(judge, &verdicts[i], &hits);
    pthread_mutex_unlock(&judge->lock);
}

static int by_user(const void *a, const void *b)
{
    return strcmp((*(struct judged_person *const *)a)->user,
                  (*(struct judged_person *const *)b)->user);
}

static const struct record_type *priced_run_type(struct arena *arena)
{
    const struct record_type *of_run = run_type_of(arena, READ_COLUMNS);
    struct record_type *type = ARENA_NEW(arena, struct record_type);
    struct priced_run *blank = ARENA_NEW(arena, struct priced_run);
    VECTOR(struct field) fields = {0};

    for (const struct field *field = of_run->fields; field < fields_end(of_run); field++)
        *VECTOR_PUSH(arena, fields) = *field;
    *VECTOR_PUSH(arena, fields) = (struct field)FIELD(priced_run, gpu_price, REAL);
    *VECTOR_PUSH(arena, fields) = (struct field)FIELD(priced_run, cpu_price, REAL);
    *blank = (struct priced_run){*(const struct run *)of_run->blank, NAN, NAN};
    *type = (struct record_type){fields.items, fields.count, sizeof(*blank), blank};
    return type;
}

int waste_judge(struct arena *arena, struct waste *waste, const struct map *site_jobs,
                struct error *err)
{
    struct judge *judge = ARENA_NEW(arena, struct judge);

    *judge = (struct judge){arena, waste, site_jobs, .lock = PTHREAD_MUTEX_INITIALIZER};
    VECTOR_EACH (rule, waste->policy->rules) {
        struct limits *limits = &judge->limits[rule - waste->policy->rules.items];

#define SET(name) limits->name = rule_threshold(rule, #name);
        LIMITS(SET)
#undef SET
        judge->has_exemptions |=
            rule->exempt.accounts || rule->exempt.qos || rule->exempt.partitions;
    }
    if (history_visit(waste->history, "assess/waste/judged.sql",
                      BINDINGS(BIND_INTEGER("min_elapsed_s", waste->policy->min_elapsed_s),
                               BIND_TIME("known_until", waste->known_until)),
                      priced_run_type(arena), judge_runs, judge, err) < 0)
        return -1;
    VECTOR_SORT(waste->judged_people, by_user);
    waste->coverage.measured_gpu_pct = 100 * judge->measured_gpu_s / judge->gpu_s;
    waste->coverage.measured_cpu_pct = 100 * judge->measured_cpu_s / judge->cpu_s;
    return 0;
}
