#include "unit.h"

#include "placement/alternatives.h"
#include "placement/dependency.h"
#include "scene.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/slurm.h"

static void read_policy(struct snapshot *scene, const char *qos, const char *associations)
{
    struct error err;

    assert_int_equal(sacctmgr_read_qos(arena, arena_strdup(arena, qos), &scene->policy, &err), 0);
    assert_int_equal(sacctmgr_read_associations(arena, arena_strdup(arena, associations), "c",
                                                &scene->policy, &err),
                     0);
}

static struct job in_qos(const char *qos, const char *type, int64_t gpus)
{
    struct job job = scene_request(type, gpus);

    job.qos = qos;
    return job;
}

/* ann's lab and bo's share a parent with a cap of 6 GPUs, of which they hold 5. */
static struct snapshot *site(void)
{
    struct snapshot *scene = ARENA_NEW(arena, struct snapshot);

    read_policy(scene,
                "plain|0||||||||||||||\n"
                "each|0|||||||||gres/gpu=3|||||\n"
                "large|0||||||gres/gpu=20||||||||\n"
                "no_v100|0||||||gres/gpu:v100=0||||||||\n"
                "shut|0||||||node=0||||||||\n",
                "c|top||||||||||gres/gpu=6||\n"
                "c|lab|||top|||||||||\n"
                "c|lab|ann|||plain,each,shut|plain|||||||\n"
                "c|next_door|||top|||||||||\n");
    scene_node(scene, "a1", "a100", 8);
    scene_run(scene, "1", in_qos("each", "a100", 3), 1);
    scene_run(scene, "2", in_qos("each", "a100", 2), 1);
    scene->jobs.items[1].user = "bo";
    scene->jobs.items[1].account = "next_door";
    scene_node(scene, "v1", "v100", 4);
    scene_finish(scene);
    return scene;
}

static void assert_cap(struct diagnoser *diagnoser, struct job job, const char *rule, int64_t used)
{
    const struct cap *cap = diagnoser_blocking_cap(diagnoser, &job);

    assert_string_equal(cap ? cap_rule_text(arena, cap) : "", rule);
    assert_int_equal(cap ? cap->used : 0, used);
}

TEST(caps_count_the_right_jobs_and_a_qos_overrides_the_accounts)
{
    struct snapshot *scene = site();
    struct diagnoser *diagnoser = diagnoser_create(arena, scene);

    assert_cap(diagnoser, in_qos("plain", NULL, 1), "", 0);
    assert_cap(diagnoser, in_qos("plain", NULL, 2), "account top allows 6 GPUs in all", 5);
    assert_cap(diagnoser, in_qos("large", NULL, 2), "", 0);
    assert_cap(diagnoser, in_qos("each", NULL, 1), "QoS each allows each user 3 GPUs", 3);
    assert_cap(diagnoser, in_qos("each", NULL, 0), "", 0);
    assert_cap(diagnoser, in_qos("no_v100", "v100", 1), "QoS no_v100 allows 0 v100 GPUs in all", 0);
    assert_cap(diagnoser, in_qos("shut", NULL, 0), "QoS shut allows 0 nodes in all", 0);

    *VECTOR_PUSH(arena, scene->policy.partitions) = (struct partition){"gpu", .qos = "large"};
    assert_cap(diagnoser_create(arena, scene), in_qos("plain", NULL, 16),
               "QoS large allows 20 GPUs in all", 5);
    scene->policy.zero_caps_are_ignored = true;
    assert_cap(diagnoser, in_qos("shut", NULL, 0), "", 0);
    scene->policy.limits_are_ignored = true;
    assert_cap(diagnoser, in_qos("each", NULL, 1), "", 0);
}

TEST(a_damaged_list_of_limits_is_refused_whole)
{
    static const char *const texts[] = {"a|0||||||node=1||||||||", "a|0|\n",
                                        "a|0||||||node=x||||||||\n"};

    for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
        struct policy policy = {0};
        struct error err;

        assert_int_equal(sacctmgr_read_qos(arena, arena_strdup(arena, texts[i]), &policy, &err),
                         -1);
        assert_int_equal(policy.qos.count, 0);
    }
}

TEST(a_lasting_obstacle_outweighs_the_schedulers_reason)
{
    static const struct {
        const char *reason, *qos, *type, *gpus_per;
        int64_t gpus;
        enum cause cause;
    } cases[] = {
        {"Priority", "large", "a100", "node", 1, CAUSE_PRIORITY},
        {"Priority", "shut", "a100", "node", 1, CAUSE_LIMIT},
        {"Resources", "large", NULL, "node", 9, CAUSE_IMPOSSIBLE},
        {"Resources", "large", "a100", "job", 9, CAUSE_IMPOSSIBLE},
        {"Resources", "large", "a100", "node", 8, CAUSE_HARDWARE},
        {"JobHeldUser", "shut", "h100", "node", 1, CAUSE_HELD},
        {"AssocGrpBillingMinutes", "large", "a100", "node", 1, CAUSE_LIMIT},
        {"ReqNodeNotAvail, Reserved for maintenance", "large", NULL, "node", 1, CAUSE_RESERVATION},
        {"AReasonOfTheFuture", "large", NULL, "node", 1, CAUSE_OTHER},
        {NULL, "each", NULL, "node", 1, CAUSE_LIMIT},
        {NULL, "large", "a100", "node", 4, CAUSE_HARDWARE},
        {NULL, "large", "a100", "node", 3, CAUSE_OTHER},
    };
    struct diagnoser *diagnoser = diagnoser_create(arena, site());

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct job job = in_qos(cases[i].qos, cases[i].type, cases[i].gpus);

        job.id = "9";
        struct reason reason = slurm_read_reason(cases[i].reason ? cases[i].reason : "None");

        job.typed_reason = &reason;
        job.gpus_per = cases[i].gpus_per;
        assert_string_equal(cause_name(diagnose(diagnoser, &job).cause),
                            cause_name(cases[i].cause));
    }
}

static alternative_list alternatives_of(const struct snapshot *scene, const struct job *job)
{
    struct diagnoser *diagnoser = diagnoser_create(arena, scene);
    struct diagnosis diagnosis = diagnose(diagnoser, job);

    return alternatives_find(diagnoser, queue_order_create(diagnoser), &diagnosis);
}

TEST(only_a_qos_of_the_users_own_that_has_room_is_suggested)
{
    struct job job = in_qos("shut", "a100", 1);
    alternative_list found = alternatives_of(site(), &job);

    assert_int_equal(found.count, 1);
    assert_string_equal(found.items[0].request.qos, "plain");
}

TEST(a_job_that_ends_before_those_ahead_are_due_may_go_first)
{
    struct job small = scene_request("a100", 1);
    struct snapshot scene = {0};
    alternative_list found;

    small.time_limit_s = DAY_S;
    scene_node(&scene, "a1", "a100", 4);
    scene_run(&scene, "1", scene_request("a100", 2), 5);
    scene_wait(&scene, "2", "Resources", scene_request("a100", 4))->start_time =
        SCENE_NOW + 5 * HOUR_S;
    scene_wait(&scene, "3", "Priority", small);
    scene_finish(&scene);
    found = alternatives_of(&scene, &scene.jobs.items[2]);
    assert_int_equal(found.count, 1);
    assert_int_equal(found.items[0].request.time_limit_s, 5 * HOUR_S);
}

TEST(jobs_ahead_are_the_eligible_ones_of_higher_priority)
{
    struct snapshot scene = {0};
    struct job *array;
    struct ahead ahead;

    scene_wait(&scene, "1", "Priority", scene_request("a100", 1))->priority = 10;
    scene_wait(&scene, "2", "Priority", scene_request("a100", 1))->priority = 5;
    scene_wait(&scene, "3", "Dependency", scene_request("a100", 1))->priority = 20;
    scene_wait(&scene, "4", "Resources", scene_request("v100", 1))->priority = 20;
    array = scene_wait(&scene, "5_[1-7]", "Priority", scene_request(NULL, 1));
    array->priority = 20;
    array->tasks = 7;
    array->partition = "short,gpu";
    ahead =
        queue_order_ahead(queue_order_create(diagnoser_create(arena, &scene)), scene.jobs.items);
    assert_int_equal(ahead.jobs, 8);
    assert_int_equal(ahead.rivals, 7);
}

TEST(dependencies_are_followed_to_a_root_a_break_or_a_loop)
{
    static const struct {
        const char *id, *dependency, *root;
        int64_t length;
        bool never;
    } cases[] = {
        {"10", "afterok:1(unfulfilled)", "1", 1},
        {"11", "afterok:1(unfulfilled),afterany:10(unfulfilled)", "1", 2},
        {"12", "afterok:7(failed)", "12", 0, true},
        {"13", "afterok:11(unfulfilled),after:12+30(unfulfilled)", "12", 1, true},
        {"14", "afterok:12(unfulfilled)?afterok:10(unfulfilled)", "1", 2},
        {"15", "afterok:7(failed)?afterok:1(unfulfilled)", "1", 1},
        {"16", "afterany:2_*(unfulfilled)", "2_[1-9:2]", 1},
        {"17", "afterany:2_5", "2_[1-9:2]", 1},
        {"18", "afterany:2_4", "18", 0},
        {"19", "singleton(unfulfilled)", "1", 1},
    };
    struct snapshot scene = {0};
    struct dependencies *dependencies;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        scene_wait(&scene, cases[i].id, "Dependency", scene_request(NULL, 0))->dependency =
            cases[i].dependency;
    scene_node(&scene, "a1", "a100", 4);
    scene_run(&scene, "1", scene_request(NULL, 0), 1);
    scene_wait(&scene, "2_[1-9:2]", "Priority", scene_request(NULL, 0));
    scene_wait(&scene, "30", "Dependency", scene_request(NULL, 0))->dependency = "afterok:31";
    scene_wait(&scene, "31", "Dependency", scene_request(NULL, 0))->dependency = "afterok:30";
    dependencies = dependencies_create(arena, &scene);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct chain chain = dependencies_follow(dependencies, &scene.jobs.items[i]);

        assert_string_equal(chain.root->id, cases[i].root);
        assert_int_equal(chain.length, cases[i].length);
        assert_int_equal(chain.never, cases[i].never);
        assert_false(chain.loops);
    }
    assert_true(dependencies_follow(dependencies, &scene.jobs.items[scene.jobs.count - 1]).loops);
}

TEST(a_very_long_pipeline_is_followed_too)
{
    enum { LENGTH = 50000 };
    struct snapshot scene = {0};

    for (int i = 0; i <= LENGTH; i++)
        scene_wait(&scene, arena_printf(arena, "%d", i), "Dependency", scene_request(NULL, 0))
            ->dependency = arena_printf(arena, "afterok:%d", i + 1);
    assert_int_equal(
        dependencies_follow(dependencies_create(arena, &scene), scene.jobs.items).length, LENGTH);
}

UNIT_MAIN(UNIT_TEST(caps_count_the_right_jobs_and_a_qos_overrides_the_accounts),
          UNIT_TEST(a_damaged_list_of_limits_is_refused_whole),
          UNIT_TEST(a_lasting_obstacle_outweighs_the_schedulers_reason),
          UNIT_TEST(only_a_qos_of_the_users_own_that_has_room_is_suggested),
          UNIT_TEST(a_job_that_ends_before_those_ahead_are_due_may_go_first),
          UNIT_TEST(jobs_ahead_are_the_eligible_ones_of_higher_priority),
          UNIT_TEST(dependencies_are_followed_to_a_root_a_break_or_a_loop),
          UNIT_TEST(a_very_long_pipeline_is_followed_too))
