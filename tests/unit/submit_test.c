#include "unit.h"

#include "base/text.h"
#include "commands/submit/check_command.h"
#include "schedulers/condor/submit.h"
#include "schedulers/slurm/submit_sbatch.h"

#include <string.h>

static const char *or_none(const char *text)
{
    return text ? text : "(none)";
}

TEST(task_lists_go_to_ranges_and_back)
{
    static const char *const wrong[] = {"", "3-1", "1,", "-1", "1-", "1 2", "10", "0-99999999999"};
    task_list tasks;

    assert_int_equal(task_list_parse(arena, "9,2-4,3,7", 10, &tasks), 0);
    assert_string_equal(task_list_format(arena, &tasks, 0), "2-4,7,9");
    assert_string_equal(task_list_format(arena, &tasks, 2), "0-2,5,7");
    assert_string_equal(task_list_describe(arena, &tasks), "tasks 2-4,7,9");
    for (size_t i = 0; i < ARRAY_LEN(wrong); i++)
        assert_int_equal(task_list_parse(arena, wrong[i], 10, &tasks), -1);
}

TEST(sbatch_replies_give_the_id_and_the_cluster)
{
    static const struct {
        const char *reply, *id, *cluster;
    } cases[] = {
        {"301\n", "301", NULL},
        {"301;east2\n", "301", "east2"},
        {"Submitted batch job 301\n", "301", NULL},
        {"Submitted batch job 301 on cluster east2\n", "301", "east2"},
        {"77 hours are left\n301\nThank you\n", "301", NULL},
        {"77 hours are left\n", NULL, NULL},
        {"", NULL, NULL},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct batch_part part = {0};

        assert_int_equal(sbatch_read_reply(arena, cases[i].reply, &part), cases[i].id ? 0 : -1);
        assert_string_equal(or_none(part.job_id), or_none(cases[i].id));
        assert_string_equal(or_none(part.cluster), or_none(cases[i].cluster));
    }
}

TEST(only_words_that_the_shell_leaves_alone_are_checked)
{
    static const char *const cases[][2] = {
        {"python train.py --lr 1", "python|train.py"},
        {"A=1 B='x y' './my prog' \"a b\"", "./my prog|a b"},
        {"./a;./b", "./a"},
        {"python $SCRIPT", "python"},
        {"$PYTHON x.py", ""},
        {"A=$(x y) prog", ""},
        {"PATH=/opt/bin prog", ""},
        {"(cd x && ./a)", ""},
        {"f() { :; }; f", ""},
        {"2>log prog", ""},
        {"./run*.sh", ""},
        {"'unclosed", ""},
        {"# comment", ""},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        text_list words = command_plain_words(arena, cases[i][0]);

        assert_string_equal(text_join(arena, &words, "|"), cases[i][1]);
    }
}

#define EVENT(code, job, text) code " (" job ".000) 2026-03-01 14:30:00 " text "\n...\n"
#define STARTED EVENT("001", "041.003", "Job executing on host: <10.0.0.1:9618?alias=gpu01&noUDP>")
#define OVER_MEMORY         \
    EVENT("012", "041.003", \
          "Job was held.\n\tJob has gone over cgroup memory limit\n\tCode 34 Subcode 0")
#define REMOVED(job) EVENT("009", job, "Job was aborted.\n\tvia condor_rm (by user heron)")

TEST(a_condor_log_gives_the_last_state_of_its_own_job)
{
    static const struct {
        const char *log, *state;
        int64_t exit_code;
    } cases[] = {
        {"", NULL, UNKNOWN},
        {STARTED "005 (041.003.000) 2026-03-01 14:31:00 Job termi", "RUNNING", UNKNOWN},
        {STARTED EVENT("005", "041.003",
                       "Job terminated.\n\t(1) Normal termination (return value 0)"),
         "COMPLETED", 0},
        {STARTED EVENT("005", "041.003", "Job terminated.\n\t(0) Abnormal termination (signal 11)"),
         "FAILED", 139},
        {STARTED EVENT("004", "041.003", "Job was evicted."), "PENDING", UNKNOWN},
        {STARTED OVER_MEMORY REMOVED("041.003"), "OUT_OF_MEMORY", UNKNOWN},
        {STARTED OVER_MEMORY EVENT("013", "041.003", "Job was released."), "PENDING", UNKNOWN},
        {STARTED REMOVED("041.003"), "CANCELLED", UNKNOWN},
        {STARTED REMOVED("040.003"), "RUNNING", UNKNOWN},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct task_status status = TASK_STATUS_NONE;

        status.id = "41.3";
        condor_read_log(arena, arena_strdup(arena, cases[i].log), &status);
        assert_string_equal(or_none(status.state), or_none(cases[i].state));
        assert_true(status.exit_code == cases[i].exit_code);
        assert_string_equal(or_none(status.node), *cases[i].log ? "gpu01" : "(none)");
    }
}

UNIT_MAIN(UNIT_TEST(task_lists_go_to_ranges_and_back),
          UNIT_TEST(sbatch_replies_give_the_id_and_the_cluster),
          UNIT_TEST(only_words_that_the_shell_leaves_alone_are_checked),
          UNIT_TEST(a_condor_log_gives_the_last_state_of_its_own_job))
