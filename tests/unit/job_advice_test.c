#include "unit.h"

#include "base/buffer.h"
#include "commands/job/job_advice.h"
#include "commands/job/job_name.h"

TEST(names_give_their_id)
{
    static const char *const cases[][2] = {
        {"123", "123"},
        {"117_5", "117_5"},
        {"27+1", "27+1"},
        {"40.3", "40.3"},
        {"123.batch", "123"},
        {"slurm-123.out", "123"},
        {"/scratch/run7/slurm-117_5.err", "117_5"},
        {"slurm-123_4294967294.out", "123"},
        {"resnet50_123.out", "123"},
        {"train_123.log", "123"},
        {"train.sh.o123", "123"},
        {"notes.txt", "notes.txt"},
        {"5c1f-0a.e1b2", "5c1f-0a.e1b2"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_string_equal(job_name_read(arena, cases[i][0]).id, cases[i][1]);
}

TEST(a_name_matches_tasks_components_and_waiting_ranges)
{
    static const struct {
        const char *typed, *id;
        bool matches;
    } cases[] = {
        {"117", "117_5", true},
        {"117_5", "117_5", true},
        {"117_5", "117_50", false},
        {"11", "117", false},
        {"40", "40.3", true},
        {"40.3", "40.30", false},
        {"27", "27+1", true},
        {"27+0", "27+1", false},
        {"111_6", "111_[1,4-10:2%3]", true},
        {"111_5", "111_[1,4-10:2%3]", false},
        {"111_3", "111_[1%3]", false},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct job_name name = job_name_read(arena, cases[i].typed);
        struct run run;

        run_init(&run);
        assert_int_equal(run_set_id(&run, cases[i].id), 0);
        assert_int_equal(job_name_matches(&name, &run), cases[i].matches);
    }
}

/* Two hours on 8 CPUs, 64 GiB and two GPUs of 80 GiB, with nothing measured. */
static struct run unmeasured(const char *state)
{
    struct run run;

    run_init(&run);
    run.scheduler = "slurm";
    run.state = state;
    run.elapsed_s = 2 * HOUR_S;
    run.time_limit_s = 3 * HOUR_S;
    run.nodes = 1;
    run.cpus = 8;
    run.mem_bytes = 64 * GIB;
    run.gpus = 2;
    run.gpu_mem_bytes = 160 * GIB;
    return run;
}

static const char *options_for(const struct run *run)
{
    advice_list list = job_advice(arena, run);
    struct buffer options = {0};

    VECTOR_EACH (advice, list) {
        buffer_separate(&options, " ");
        buffer_add_text(&options, advice->option ? advice->option : advice->resource);
    }
    return buffer_finish(&options, arena);
}

TEST(no_advice_comes_of_missing_figures_or_of_good_use)
{
    struct run run = unmeasured("COMPLETED");

    assert_string_equal(options_for(&run), "");
    run.cpu_time_s = 7 * 2 * HOUR_S;
    run.mem_used_bytes = 50 * GIB;
    run.gpu_util_pct = 80;
    run.gpu_mem_used_bytes = 100 * GIB;
    assert_string_equal(options_for(&run), "");
}

TEST(advice_leaves_room_and_uses_the_schedulers_words)
{
    struct run run = unmeasured("COMPLETED");

    run.mem_used_bytes = 3 * GIB;
    run.cpu_time_s = 2 * HOUR_S;
    run.time_limit_s = 2 * DAY_S;
    run.gpu_util_pct = 45;
    *VECTOR_PUSH(arena, run.gpu_use) = (struct gpu_use){.util_pct = 90, .mem_used_bytes = 70 * GIB};
    *VECTOR_PUSH(arena, run.gpu_use) = (struct gpu_use){.util_pct = 0};
    assert_string_equal(options_for(&run), "--gpus=1 --mem=4G --cpus-per-task=1 --time=03:00:00");
    run.scheduler = "condor";
    assert_string_equal(
        options_for(&run),
        "request_gpus = 1 request_memory = 4G request_cpus = 1 allowed_execute_duration = 10800");
    run.state = "FAILED";
    assert_string_equal(options_for(&run), "");
}

TEST(the_fullest_node_decides_the_memory)
{
    struct run run = unmeasured("COMPLETED");

    run.nodes = 2;
    run.mem_used_bytes = 11 * GIB;
    *VECTOR_PUSH(arena, run.node_use) = (struct node_use){.mem_used_bytes = 9 * GIB};
    *VECTOR_PUSH(arena, run.node_use) = (struct node_use){.mem_used_bytes = 2 * GIB};
    assert_string_equal(options_for(&run), "--mem=12G");
}

TEST(a_job_that_hit_a_limit_is_told_to_double_it)
{
    struct run run = unmeasured("OUT_OF_MEMORY");

    assert_string_equal(options_for(&run), "--mem=128G");
    run.state = "TIMEOUT";
    run.time_limit_s = 18 * HOUR_S;
    assert_string_equal(options_for(&run), "--time=1-12:00:00");
    run.time_limit_s = MINUTE_S;
    assert_string_equal(options_for(&run), "--time=00:02:00");
    run.scheduler = NULL;
    assert_string_equal(options_for(&run), "time");
}

UNIT_MAIN(UNIT_TEST(names_give_their_id),
          UNIT_TEST(a_name_matches_tasks_components_and_waiting_ranges),
          UNIT_TEST(no_advice_comes_of_missing_figures_or_of_good_use),
          UNIT_TEST(advice_leaves_room_and_uses_the_schedulers_words),
          UNIT_TEST(the_fullest_node_decides_the_memory),
          UNIT_TEST(a_job_that_hit_a_limit_is_told_to_double_it))
