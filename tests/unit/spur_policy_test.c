/* Spur's rules, replayed from tests/fixtures/spur. Its README has the right answers. */
#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "schedulers/spur/policy.h"

/* FILES pairs the label of a call with the fixture that answers it. */
static struct snapshot read_policy(int64_t release, const char *const *files)
{
    static const struct config config;
    struct snapshot snapshot = {0};
    struct runner runner;
    struct error err;

    runner_init(&runner, arena, &config, 0);
    assert_int_equal(folder_temporary(arena, NULL, &runner.replay_dir, &err), 0);
    for (; *files; files += 2) {
        const char *fixture = arena_printf(arena, "tests/fixtures/spur/%s.txt", files[1]);
        const char *answer = arena_printf(arena, "%s/%s.out", runner.replay_dir, files[0]);
        size_t length;
        char *text;

        assert_int_equal(file_read(arena, fixture, &text, &length, &err), 0);
        assert_int_equal(file_write(arena, answer, text, length, 0600, &err), 0);
    }
    assert_int_equal(spur_read_policy(&runner, SNAPSHOT_ALL, release, &snapshot, &err), 0);
    return snapshot;
}

TEST(every_layout_gives_the_same_caps)
{
    static const char *const tables[] = {"v0.11/accounts-qos-P", "v0.11/accounts-qos",
                                         "v0.8/accounts-qos"};

    for (size_t i = 0; i < ARRAY_LEN(tables); i++) {
        struct policy policy = read_policy(8, WORDS("qos", tables[i])).policy;
        const struct qos *normal = policy_qos(&policy, "normal");
        const struct qos *urgent = policy_qos(&policy, "urgent");

        assert_false(known(policy_qos(&policy, "burst")->group.nodes));
        assert_string_equal(policy_qos(&policy, "burst")->preempt_mode, "cancel");
        assert_int_equal(policy_qos(&policy, "paused")->group.nodes, 0);
        assert_int_equal(normal->group.nodes, 4);
        assert_false(known(normal->per_user.jobs));
        assert_int_equal(normal->per_user.submitted, 20);
        assert_int_equal(normal->time_limit_s, 3 * DAY_S);
        assert_int_equal(urgent->priority, 5000);
        assert_int_equal(urgent->per_user.jobs, 2);
        assert_int_equal(urgent->group.gpus, 16);
        assert_false(known(urgent->per_user.gpus));
    }
}

TEST(use_is_read_only_up_to_the_associations)
{
    static const char *const outputs[] = {"v0.11/scontrol-assoc_mgr",
                                          "v0.11/scontrol-assoc_mgr-later"};

    for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
        struct policy policy =
            read_policy(11, WORDS("qos", "v0.11/accounts-qos-P", "qos-use", outputs[i])).policy;

        assert_int_equal(policy_qos(&policy, "normal")->group_used.gpus, 23);
        assert_int_equal(policy_qos(&policy, "normal")->group_used.submitted, 7);
        assert_int_equal(policy_qos(&policy, "urgent")->group_used.nodes, 1);
        assert_int_equal(policy_qos(&policy, "paused")->group_used.gpus, 0);
    }
}

TEST(a_cell_that_overflows_shifts_nothing)
{
    struct snapshot snapshot =
        read_policy(8, WORDS("accounts", "v0.11/accounts-account", "users", "v0.11/accounts-user",
                             "partitions", "v0.11/sinfo-default"));
    const struct policy *policy = &snapshot.policy;
    const struct association *marten = policy_default_association(policy, "marten");

    assert_int_equal(snapshot.parts, SNAPSHOT_PARTITIONS | SNAPSHOT_ASSOCIATIONS);
    assert_string_equal(marten->qos, "burst,normal,paused,urgent");
    assert_string_equal(marten->default_qos, "normal");
    assert_null(policy_default_association(policy, "heron")->qos);
    assert_string_equal(policy_default_association(policy, "otter")->account, "vision");
    assert_int_equal(policy->associations.items[2].group.nodes, 6);
    assert_null(policy->associations.items[2].parent);
    assert_string_equal(policy_default_partition(policy)->name, "gpu");
    assert_int_equal(policy_partition(policy, "debug")->time_limit_s, 4 * HOUR_S);
}

TEST(a_release_without_caps_says_so)
{
    struct snapshot snapshot = read_policy(4, WORDS("qos", "v0.4/accounts-qos"));

    assert_int_equal(policy_qos(&snapshot.policy, "urgent")->time_limit_s, 8 * HOUR_S);
    assert_true(
        text_starts(snapshot.notes.items[1], "This release of Spur does not show the caps"));
}

UNIT_MAIN(UNIT_TEST(every_layout_gives_the_same_caps),
          UNIT_TEST(use_is_read_only_up_to_the_associations),
          UNIT_TEST(a_cell_that_overflows_shifts_nothing),
          UNIT_TEST(a_release_without_caps_says_so))
