#include "unit.h"

#include "assess/activity.h"
#include "measure/prometheus_api.h"
#include "schedulers/slurm/sstat.h"

#include <math.h>
#include <string.h>

enum { NOW = 100000, HALF_HOUR = 1800 };

static struct job running_job(int64_t nodes, int64_t gpus, int64_t elapsed_s)
{
    struct job job;

    job_init(&job);
    job.id = "12";
    job.nodes = nodes;
    job.gpus = gpus;
    job.start_time = NOW - elapsed_s;
    return job;
}

static void add_gpu(struct live_use *use, double now_pct, double mean_pct, int64_t age_s,
                    int64_t quiet_s)
{
    struct live_gpu *gpu = live_use_add_gpu(arena, use);

    gpu->now_pct = now_pct;
    gpu->mean_pct = mean_pct;
    gpu->read_time = NOW - age_s;
    gpu->quiet_since = known(quiet_s) ? NOW - quiet_s : UNKNOWN;
}

TEST(a_gpu_is_idle_only_when_watched_long_enough_up_to_now)
{
    static const struct {
        double now_pct, mean_pct;
        int64_t age_s, quiet_s, elapsed_s;
        enum gpu_state state;
    } cases[] = {
        {1, 0, 0, UNKNOWN, 9000, GPU_BUSY},    {0, 90, 0, 60, 9000, GPU_BUSY},
        {0, 0, 0, 60, 60, GPU_QUIET},          {0, 90, 0, 1799, 9000, GPU_QUIET},
        {0.9, 90, 0, 1800, 9000, GPU_IDLE},    {0, 90, 200, 1900, 9000, GPU_QUIET},
        {0, 0, 301, 9000, 9000, GPU_UNKNOWN},  {0, 0, 0, 9000, 600, GPU_QUIET},
        {0, NAN, 0, UNKNOWN, 9000, GPU_QUIET}, {NAN, 0, 0, 9000, 9000, GPU_UNKNOWN},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct job job = running_job(1, 1, cases[i].elapsed_s);
        struct live_use use;

        live_use_init(&use);
        add_gpu(&use, cases[i].now_pct, cases[i].mean_pct, cases[i].age_s, cases[i].quiet_s);
        assert_int_equal(activity_of(arena, &job, &use, NOW, HALF_HOUR).verdicts->state,
                         cases[i].state);
    }
}

TEST(a_job_has_a_mean_only_if_exactly_its_gpus_were_read)
{
    struct job job = running_job(1, 3, 9000);
    struct activity activity;
    struct live_use use;

    live_use_init(&use);
    add_gpu(&use, 0, 0, 0, 9000);
    add_gpu(&use, 0, 30, 0, 2000);
    activity = activity_of(arena, &job, &use, NOW, HALF_HOUR);
    assert_true(isnan(activity.now_pct) && isnan(activity.mean_pct));
    assert_int_equal(activity.idle_gpus, 2);
    assert_int_equal(activity.idle_s, 2000);
    add_gpu(&use, 90, 90, 0, UNKNOWN);
    activity = activity_of(arena, &job, &use, NOW, HALF_HOUR);
    assert_true(activity.now_pct == 30 && activity.mean_pct == 40);
    add_gpu(&use, 0, 0, 0, 9000);
    activity = activity_of(arena, &job, &use, NOW, HALF_HOUR);
    assert_false(known(activity.idle_gpus) || activity.measured_gpus);
}

static struct live_use of_steps(struct job job, const char *live, const char *ended,
                                const char *release)
{
    struct live_use use;

    live_use_init(&use);
    sstat_read(arena, &(struct sstat_output){live, ended, release, NOW},
               &(job_list){&(const struct job *){&job}, 1}, &use);
    return use;
}

#define BATCH "12.batch|1|cpu=00:00:10,gres/gpuutil=0,mem=1048576|mem=1048576\n"
#define EXTERN "12.extern|2|cpu=213503982334-14:25:51,gres/gpuutil=0|\n"
#define STEP "12.1|2|cpu=00:02:00,gres/gpumem=4G,gres/gpuutil=150,mem=2G|gres/gpumem=3G,mem=1G\n"
#define ENDED "12|RUNNING|00:00:00|\n12.0|COMPLETED|01:10.000|mem=5G\n12.1|RUNNING|00:00:00|\n"

TEST(sstat_and_the_ended_steps_add_up)
{
    struct live_use use = of_steps(running_job(2, 2, 100), EXTERN BATCH STEP, ENDED, "24.11.5");

    assert_true(use.host.busy_cores == 2);
    assert_int_equal(use.host.nodes, 2);
    assert_int_equal(use.host.mem_now_bytes, 2 * GIB + MIB);
    assert_int_equal(use.host.mem_peak_bytes, 5 * GIB);
    assert_true(use.gpus.items->now_pct == 75 && isnan(use.gpus.items->mean_pct));
}

TEST(what_sstat_cannot_see_is_unknown)
{
    assert_true(isnan(of_steps(running_job(2, 2, 100), BATCH STEP, "", "24.11.5").host.busy_cores));
    assert_null(of_steps(running_job(2, 2, 100), BATCH STEP, ENDED, "23.11.4").gpu_source);
    assert_null(of_steps(running_job(2, 2, 100), EXTERN BATCH, "", "24.11.5").gpu_source);
    assert_int_equal(of_steps(running_job(2, 2, 100), EXTERN BATCH, "", "24.11.5").host.nodes, 1);
    assert_null(of_steps(running_job(1, 1, 100), "", ENDED, "24.11.5").host_source);
}

TEST(an_answer_with_a_warning_is_refused)
{
    static const char answer[] = "{\"status\": \"success\", \"warnings\": [\"a store is down\"], "
                                 "\"data\": {\"result\": []}}";
    struct prometheus_query query = {0};
    struct error err;

    assert_int_equal(prometheus_read_answer(arena, answer, strlen(answer), &query, &err), -1);
    assert_non_null(strstr(err.text, "a store is down"));
}

TEST(ids_stay_text_in_a_query)
{
    text_list ids = {(const char *[]){"40.3", "27+0", "a\"} or {b"}, 3};

    assert_string_equal(prometheus_any_of(arena, &ids),
                        "\"40\\\\.3|27\\\\+0|a\\\"\\\\} or \\\\{b\"");
}

UNIT_MAIN(UNIT_TEST(a_gpu_is_idle_only_when_watched_long_enough_up_to_now),
          UNIT_TEST(a_job_has_a_mean_only_if_exactly_its_gpus_were_read),
          UNIT_TEST(sstat_and_the_ended_steps_add_up), UNIT_TEST(what_sstat_cannot_see_is_unknown),
          UNIT_TEST(an_answer_with_a_warning_is_refused), UNIT_TEST(ids_stay_text_in_a_query))
