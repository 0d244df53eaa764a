#include "unit.h"

#include "placement/features.h"
#include "placement/outlook.h"
#include "scene.h"

TEST(constraints_are_read_from_left_to_right)
{
    static const struct {
        const char *constraints;
        bool satisfied;
    } cases[] = {
        {NULL, true},
        {"a100", true},
        {"a10", false},
        {"a100&ib", true},
        {"a100,roce", false},
        {"v100|ib", true},
        {"ib|v100&roce", false},
        {"ib|(v100&roce)", true},
        {"[v100|a100]", true},
        {"[v100*2&ib*1]", true},
        {"v100*2", false},
        {"((((", false},
        {"(Arch == \"X86_64\") && v100", true},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_int_equal(features_satisfy("a100,ib", cases[i].constraints), cases[i].satisfied);
}

/* a1 has 1 GPU and 4 GiB free, a2 is drained, and v1 is idle until a reservation in 2 hours. */
static struct snapshot *cluster(void)
{
    struct snapshot *scene = ARENA_NEW(arena, struct snapshot);
    struct job hog = scene_request("a100", 1);

    hog.mem_bytes = 58 * GIB;
    scene_node(scene, "a1", "a100", 4)->features = "ib";
    scene_run(scene, "1", hog, 9);
    scene_run(scene, "2", scene_request("a100", 1), 3);
    scene_run(scene, "3", scene_request("a100", 1), 5);
    node_set_state(arena, scene_node(scene, "a2", "a100", 4), "idle+drain");
    scene_node(scene, "v1", "v100", 8);
    *VECTOR_PUSH(arena, scene->reservations) =
        (struct reservation){"repair", "v1", .start_time = SCENE_NOW + 2 * HOUR_S};
    *VECTOR_PUSH(arena, scene->policy.partitions) =
        (struct partition){"gpu", "UP", .denied_qos = "spot", .is_default = true, DAY_S, UNKNOWN};
    scene_finish(scene);
    return scene;
}

TEST(the_part_that_does_not_fit_is_named_with_what_would)
{
    static const struct {
        const char *type;
        int64_t gpus, nodes, cpus, mem_gib, hours;
        const char *partition, *qos, *constraints, *required_nodes;
        enum misfit ever, now;
        int64_t most;
    } cases[] = {
        {"a100", 1, 1, 1, 4, 1, .ever = MISFIT_NONE, MISFIT_NONE, UNKNOWN},
        {"a100", 2, 1, 1, 1, 1, .ever = MISFIT_NONE, MISFIT_FREE_GPUS, 1},
        {"a100", 1, 1, 14, 1, 1, .ever = MISFIT_NONE, MISFIT_FREE_CPUS, 13},
        {"a100", 1, 1, 1, 5, 1, .ever = MISFIT_NONE, MISFIT_FREE_MEMORY, 4 * GIB},
        {"a100", 2, 2, 2, 2, 1, .ever = MISFIT_NONE, MISFIT_OUT_OF_SERVICE, UNKNOWN},
        {"v100", 1, 1, 1, 1, 3, .ever = MISFIT_NONE, MISFIT_RESERVED_SOON, 2 * HOUR_S},
        {"a100", 5, 1, 1, 1, 1, .ever = MISFIT_GPUS, MISFIT_GPUS, 4},
        {NULL, 9, 1, 1, 1, 1, .ever = MISFIT_GPUS, MISFIT_GPUS, 8},
        {NULL, 16, 2, 2, 2, 1, .ever = MISFIT_GPUS, MISFIT_GPUS, 4},
        {"h100", 1, 1, 1, 1, 1, .ever = MISFIT_GPU_TYPE, MISFIT_GPU_TYPE, UNKNOWN},
        {NULL, 0, 1, 1, 65, 1, .ever = MISFIT_MEMORY, MISFIT_MEMORY, 64 * GIB},
        {NULL, 0, 4, 4, 4, 1, .ever = MISFIT_NODES, MISFIT_NODES, 3},
        {NULL, 0, 1, 1, 1, 25, .ever = MISFIT_TIME, MISFIT_TIME, DAY_S},
        {NULL, 0, 1, 1, 1, 1, "nowhere", .ever = MISFIT_PARTITION, MISFIT_PARTITION, 0},
        {NULL, 0, 1, 1, 1, 1, "nowhere,gpu", .ever = MISFIT_NONE, MISFIT_NONE, UNKNOWN},
        {NULL, 0, 1, 1, 1, 1, .qos = "spot", .ever = MISFIT_ACCESS, MISFIT_ACCESS, UNKNOWN},
        {"v100", 1, 1, 1, 1, 1, .constraints = "ib", .ever = MISFIT_GPU_TYPE, MISFIT_GPU_TYPE,
         UNKNOWN},
        {NULL, 1, 1, 1, 1, 1, .required_nodes = "a2", MISFIT_NONE, MISFIT_OUT_OF_SERVICE, UNKNOWN},
    };
    struct fitter *fitter = fitter_create(arena, cluster());

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct job job = scene_request(cases[i].type, cases[i].gpus);
        struct fit now;

        job.nodes = cases[i].nodes;
        job.cpus = cases[i].cpus;
        job.mem_bytes = cases[i].mem_gib * GIB;
        job.time_limit_s = cases[i].hours * HOUR_S;
        job.partition = cases[i].partition;
        job.qos = cases[i].qos;
        job.constraints = cases[i].constraints;
        job.required_nodes = cases[i].required_nodes;
        now = fit_cluster(fitter, &job, FIT_NOW);
        assert_int_equal(fit_cluster(fitter, &job, FIT_EVER).misfit, cases[i].ever);
        assert_int_equal(now.misfit, cases[i].now);
        assert_int_equal(now.most, cases[i].most);
        assert_int_equal(!fit_text(arena, &job, &now), now.misfit == MISFIT_NONE);
    }
}

TEST(a_job_spreads_over_as_few_nodes_as_it_can)
{
    struct fitter *fitter = fitter_create(arena, cluster());
    struct job six = scene_request("a100", 6), nine = scene_request("a100", 9);

    assert_int_equal(fit_least_nodes(fitter, &six), 2);
    assert_int_equal(fit_least_nodes(fitter, &nine), UNKNOWN);
}

TEST(unknown_use_is_not_taken_for_free)
{
    struct snapshot scene = {0};
    struct job job = scene_request(NULL, 1);

    scene_node(&scene, "a1", "a100", 4)->gpus_held = UNKNOWN;
    scene_finish(&scene);
    assert_true(fit_cluster(fitter_create(arena, &scene), &job, FIT_NOW).uncertain);
}

TEST(room_comes_when_enough_of_the_holders_have_ended)
{
    struct snapshot *scene = cluster();
    struct job job = scene_request("a100", 3);
    struct outlook outlook = outlook_for(arena, fitter_create(arena, scene), &job);

    assert_int_equal(outlook.room_time, SCENE_NOW + 5 * HOUR_S);
    assert_int_equal(outlook.holders.count, 2);
    assert_string_equal(outlook.holders.items[0]->id, "3");
    assert_int_equal(gpu_set_total(&scene->nodes.items[0].gpu_types_held), 3);

    job.mem_bytes = 32 * GIB;
    assert_int_equal(outlook_for(arena, fitter_create(arena, scene), &job).room_time,
                     SCENE_NOW + 9 * HOUR_S);
}

UNIT_MAIN(UNIT_TEST(constraints_are_read_from_left_to_right),
          UNIT_TEST(the_part_that_does_not_fit_is_named_with_what_would),
          UNIT_TEST(a_job_spreads_over_as_few_nodes_as_it_can),
          UNIT_TEST(unknown_use_is_not_taken_for_free),
          UNIT_TEST(room_comes_when_enough_of_the_holders_have_ended))
