#include "../support/unit.h"
#include "base/text.h"
#include "engine/record.h"
#include "schedulers/slurm/sacct.h"
#include "store/schema.h"

#include <math.h>
#include <string.h>

#define JANUARY_6 ((int64_t)1736121600) /* 2025, at midnight in UTC */

struct collected {
    struct run_sink sink;
    VECTOR(struct run) runs;
    text_list causes, notes;
    int64_t rejected_line;
    int rc;
    struct error err;
};

static int add(struct run_sink *sink, const struct run *run, struct error *err)
{
    (void)err;
    *VECTOR_PUSH(arena, ((struct collected *)sink)->runs) =
        *(struct run *)record_copy(arena, &run_type, run);
    return 0;
}

static int reject(struct run_sink *sink, int64_t line, const char *record, const char *cause,
                  struct error *err)
{
    (void)record, (void)err;
    *VECTOR_PUSH(arena, ((struct collected *)sink)->causes) = arena_strdup(arena, cause);
    ((struct collected *)sink)->rejected_line = line;
    return 0;
}

static void note(struct run_sink *sink, const char *sentence)
{
    *VECTOR_PUSH(arena, ((struct collected *)sink)->notes) = arena_strdup(arena, sentence);
}

static struct collected read_as(struct reading reading, const char *zone, const char *text)
{
    struct collected all = {{add, reject, note}};
    struct input *input = input_of_text(arena, "test", text, strlen(text));

    assert_int_equal(zone_load(zone, &reading.times.zone, &all.err), 0);
    all.rc = (*text == '{' ? sacct_read_json : sacct_read)(input, &reading, &all.sink, &all.err);
    return all;
}

static struct collected read_all(const char *text)
{
    return read_as((struct reading){0}, "UTC", text);
}

static struct run only(struct collected all)
{
    assert_int_equal(all.rc, 1);
    assert_string_equal(all.causes.count ? all.causes.items[0] : "", "");
    assert_int_equal(all.runs.count, 1);
    return all.runs.items[0];
}

static struct run read_one(const char *text)
{
    return only(read_all(text));
}

static struct run read_field(const char *heading, const char *value)
{
    return read_one(arena_printf(arena, "JobID|%s\n1|%s\n", heading, value));
}

TEST(every_layout_gives_the_same_job)
{
    static const char *const layouts[] = {
        "JobID|State|Elapsed|AllocTRES\n7|CANCELLED by 5|01:00:00|cpu=2,gres/gpu=1\n",
        "JobID|State|Elapsed|AllocTRES|\n7|CANCELLED by 5|01:00:00|cpu=2,gres/gpu=1|\n",
        "AllocTRES|#Elapsed|#JobID|#State\ncpu=2,gres/gpu=1|#01:00:00|#7|#CANCELLED\n",
        "JobID,AllocTRES,State,Elapsed\n7,cpu=2,gres/gpu=1,CANCELLED by 5,01:00:00\n",
        "JobID\tState\tElapsedRaw\tAllocTRES\n7\tCA\t3600\tcpu=2,gres/gpu=1",
        "\xef\xbb\xbfJobs of May\r\n\r\n\"JOB "
        "ID\";\"state\";\"Elapsed\";\"AllocTRES\";;\r\n;;;;;\r\n"
        "\"7\";\"cancelled\";\"1:00:00\";\"cpu=2,gres/gpu=1\";;\r\n",
        "JobID|Elapsed\nJobID|State|ElapsedRaw|AllocTRES\n\n7|CANCELLED|3.600|cpu=2,gres/gpu=1\n",
        "   JobID     State    Elapsed          AllocTRES\n"
        "   -----     -----    -------          ---------\n"
        "       7 CANCELLED   01:00:00   cpu=2,gres/gpu=1\n",
        "JobID             State    Elapsed         AllocTRES \n"
        "------------ ---------- ---------- ----------------- \n"
        "7            CANCELLED+   01:00:00  cpu=2,gres/gpu=1 \n"
        "7.batch       CANCELLED   01:00:00  cpu=2,gres/gpu=1 \n",
    };

    for (size_t i = 0; i < ARRAY_LEN(layouts); i++) {
        struct run run = read_one(layouts[i]);

        assert_string_equal(run.id, "7");
        assert_string_equal(run.state, "CANCELLED");
        assert_int_equal(run.elapsed_s * 100 + run.cpus * 10 + run.gpus, 360021);
    }
}

TEST(fields_name_the_columns_of_a_dump_without_a_header)
{
    struct reading reading = {.fields = "jobid,Priority%4,NCPUS"};

    assert_int_equal(only(read_as(reading, "UTC", "7|9|2\n")).cpus, 2);
    assert_int_equal(only(read_as(reading, "UTC", "7;9;2;\n")).cpus, 2);
    assert_int_equal(only(read_as(reading, "UTC", "7               9          2 \n")).cpus, 2);
    assert_int_equal(read_as(reading, "UTC", "7|9\n").rc, -1);
    assert_int_equal(read_all("7|9|2\n").rc, 0);
}

TEST(a_cut_list_of_resources_leaves_gpus_unknown_and_says_so)
{
    struct collected all = read_all("JobID   AllocTRES      State\n----- ----------- ----------\n"
                                    "7     cpu=2,gres+ OUT_OF_ME+\n");

    assert_int_equal(only(all).cpus, 2);
    assert_false(known(only(all).gpus));
    assert_string_equal(only(all).state, "OUT_OF_MEMORY");
    assert_non_null(strstr(all.notes.items[0], "AllocTRES"));
}

TEST(stray_delimiters_and_line_breaks_go_to_free_text)
{
    struct run run = read_one("JobID|Constraints|AdminComment|JobName|NCPUS\n"
                              "1|a100|h100||cat a | wc|2\n");

    assert_string_equal(run.constraints, "a100|h100");
    assert_string_equal(run.name, "cat a | wc");
    assert_int_equal(run.cpus, 2);
    run = read_one("JobID|JobName|Comment|NCPUS\n1|two\n\nlines|{\"a\":\"x|y\"}|2\n");
    assert_string_equal(run.name, "two\n\nlines");
    assert_string_equal(read_one("JobID,AllocTRES,JobName\n1,\"cpu=1,node=1\",\"a\nb\"\n").name,
                        "a\nb");
    run = read_one("JobID    JobName NCPUS\n----- ---------- -----\n1      two\nlines     2\n");
    assert_string_equal(run.name, "two\nlines");
    assert_int_equal(run.cpus, 2);
    run = read_one("JobID,NodeList,ReqTRES,AllocTRES,JobName\n"
                   "1,n[1,3],cpu=1,gres/gpu=1,cpu=8,gres/gpu=4,a,b\n");
    assert_string_equal(run.node_list, "n[1,3]");
    assert_string_equal(run.name, "a,b");
    assert_int_equal(run.req_gpus * 10 + run.gpus, 14);
}

TEST(a_bad_row_is_rejected_with_its_line_and_the_rest_is_read)
{
    static const char *const rows[][2] = {
        {"2|x", "2 fields where the header has 4"},   {"2|x|soon|1", "invalid Elapsed 'soon'"},
        {"total|x|00:01|1", "invalid JobID 'total'"}, {"2|x|00:01|-4", "invalid NCPUS '-4'"},
        {"2x|x|00:01|1", "invalid JobID '2x'"},
    };

    for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
        struct collected all = read_all(arena_printf(
            arena, "JobID|JobName|Elapsed|NCPUS\n1|x|00:01|1\n%s\n3|x|00:01|1\n", rows[i][0]));

        assert_int_equal(all.runs.count, 2);
        assert_int_equal(all.rejected_line, 3);
        assert_string_equal(all.causes.items[0], rows[i][1]);
    }
}

TEST(ids_of_every_form)
{
    struct collected all = read_all("JobID|JobIDRaw\n117_5|122\n117_5.batch|122.batch\n"
                                    "111_[2-10%3]|111\n27+1|28\n27+1.0|28.0\n20_[1,4,7,...]|20\n");

    assert_int_equal(all.runs.count, 4);
    assert_int_equal(all.runs.items[0].job_number * 1000 + all.runs.items[0].array_id, 122117);
    assert_int_equal(all.runs.items[0].steps.count + all.runs.items[2].steps.count, 2);
    assert_int_equal(all.runs.items[1].tasks, 9);
    assert_int_equal(all.runs.items[3].tasks, 3);
}

TEST(durations_and_limits_of_every_form)
{
    assert_int_equal(read_field("Elapsed", "2-03:04:05").elapsed_s, 183845);
    assert_int_equal(read_field("Elapsed", "04:05").elapsed_s, 245);
    assert_int_equal(read_field("TimelimitRaw", "90").time_limit_s, 5400);
    assert_false(known(read_field("Timelimit", "Partition_Limit").time_limit_s));
    assert_false(known(read_field("TimelimitRaw", "4294967295").time_limit_s));
    assert_false(known(read_field("Elapsed", "INVALID").elapsed_s));
    assert_int_equal(read_field("NCPUS|CPUTimeRAW", "4|400").elapsed_s, 100);
    assert_float_equal(read_field("UserCPU|SystemCPU", "01:00.500|00:02").cpu_time_s, 62.5, 0);
    assert_float_equal(read_field("ConsumedEnergy", "1.50K").energy_j, 1500, 0.01);
    assert_true(isnan(read_field("ConsumedEnergyRaw", "18446744073709551614").energy_j));
}

TEST(requested_memory_of_every_form)
{
    static const char columns[] = "NCPUS|NNodes|ReqMem";

    assert_int_equal(read_field(columns, "10|2|4G").mem_bytes, 4 * GIB);
    assert_int_equal(read_field(columns, "10|2|4Gn").mem_bytes, 8 * GIB);
    assert_int_equal(read_field(columns, "10|2|500Mc").mem_bytes, 5000 * MIB);
    assert_false(known(read_field(columns, "10|2|0n").mem_bytes));
    assert_false(known(read_field(columns, "10|2|0?").mem_bytes));
}

TEST(gpus_of_every_form)
{
    struct reading untracked = {.gpus_untracked = true};

    assert_int_equal(read_field("AllocTRES", "cpu=1,gres/gpu:rtx_2080_ti=2").gpus, 2);
    assert_int_equal(read_field("AllocTRES", "gres/gpu:a100=2,gres/gpu=2,gres/gpumem=9").gpus, 2);
    assert_int_equal(read_field("AllocTRES|AllocGRES", "cpu=1|gpu:v100:3").gpus, 3);
    assert_int_equal(read_field("NNodes|ReqGRES", "2|gpu:2").gpus, 4);
    assert_int_equal(read_field("AllocTRES", "cpu=1").gpus, 0);
    assert_false(known(read_field("NCPUS", "1").gpus));
    assert_false(known(only(read_as(untracked, "UTC", "JobID|AllocTRES\n1|cpu=1\n")).gpus));
}

TEST(a_job_that_never_started_holds_nothing)
{
    static const char *const starts[] = {"None", "Unknown", "2025-01-06T08:05:00"};

    for (size_t i = 0; i < ARRAY_LEN(starts); i++) {
        struct run run = read_field(
            "State|Start|End|Elapsed|NCPUS",
            arena_printf(arena, "CANCELLED by 5001|%s|2025-01-06T08:05:00|00:00:00|4", starts[i]));

        assert_false(known(run.start_time));
        assert_int_equal(run.cpus * 10 + run.req_cpus, 4);
    }
}

TEST(steps_add_up_in_any_order_and_count_once)
{
    static const char header[] = "JobID|State|NTasks|AllocTRES|TotalCPU|MaxRSS|TRESUsageInTot\n",
                      job[] = "3|COMPLETED||cpu=4,gres/gpu=2,mem=8G|00:00:00||\n",
                      steps[] = "3.batch|COMPLETED|1||00:10|10M|gres/gpumem=1G,gres/gpuutil=150\n"
                                "3.0|COMPLETED|4||01:00|1536M|\n";
    const char *orders[] = {arena_printf(arena, "%s%s%s", header, job, steps),
                            arena_printf(arena, "%s%s%s", header, steps, job),
                            arena_printf(arena, "%s%s%s%s", header, job, steps, steps)};

    for (size_t i = 0; i < ARRAY_LEN(orders); i++) {
        struct run run = read_one(orders[i]);

        assert_int_equal(run.mem_used_bytes, 6 * GIB + 10 * MIB);
        assert_int_equal(run.mem_estimated, TRUTH_YES);
        assert_float_equal(run.cpu_time_s, 70, 0);
        assert_float_equal(run.gpu_peak_pct, 75, 0);
        assert_true(isnan(run.gpu_util_pct));
        assert_int_equal(run.gpu_mem_used_bytes, GIB);
    }
}

TEST(steps_whose_ids_a_spreadsheet_took_for_numbers_are_still_steps)
{
    struct run run = read_one("JobID;User;TotalCPU\n103;ann;\n103;;00:01,5\n103,1;;00:02,0\n");

    assert_int_equal(run.steps.count, 2);
    assert_float_equal(run.cpu_time_s, 3.5, 0);
}

TEST(what_was_not_measured_is_not_zero)
{
    struct run alone = read_field("State|NCPUS|TotalCPU|MaxRSS", "COMPLETED|4|00:00:00|");
    struct run going =
        read_one("JobID|State|TotalCPU|MaxRSS\n1|RUNNING|00:01|\n1.0|COMPLETED|00:01|1M\n");

    assert_true(isnan(alone.cpu_time_s) && isnan(going.cpu_time_s));
    assert_false(known(alone.mem_used_bytes) || known(going.mem_used_bytes));
    assert_null(read_field("AdminComment", "{\"site\":\"x\"}").gpu_source);
    assert_null(read_field("AdminComment", "JS1:Short").gpu_source);
    assert_null(read_field("AdminComment", "JS1:H4sIAAAA").gpu_source);
}

/* Made with gzip and base64 from:
 * {"total_time":100,"gpus":2,"nodes":{"n1":{"cpus":4,"total_time":200.5,"total_memory":1000,
 * "used_memory":250,"gpu_total_memory":{"2":80,"3":80},"gpu_used_memory":{"2":10,"3":20},
 * "gpu_utilization":{"3":40}}}} */
TEST(a_jobstats_summary_gives_use_by_node_and_gpu)
{
    struct run run = read_field("State|AdminComment",
                                "COMPLETED|JS1:H4sIAAAAAAACA1WMwQqEMAxE735GzkXSrMLSnxHRshRsu6zxsBb/"
                                "fdOWFZpDEmbeTAKOPG8TO2/BaEQFr/"
                                "exgyEFIa5WvgRB570UfVBNghD78S956+PnW2pQdXDsdr01Gmv11KIJCMxTrEc+"
                                "V0WaYCF0JUiIriLsNnfO7GLIiHgDXjI/RybaddAAAAA=");

    assert_int_equal(run.elapsed_s * 100 + run.cpus * 10 + run.gpus, 10042);
    assert_float_equal(run.cpu_time_s, 200.5, 0);
    assert_int_equal(run.mem_used_bytes, 250);
    assert_float_equal(run.gpu_util_pct, 40, 0);
    assert_int_equal(run.gpu_mem_used_bytes * 1000 + run.gpu_mem_bytes, 30160);
    assert_string_equal(run.gpu_source, "jobstats");
    assert_int_equal(run.node_use.count * 10 + run.gpu_use.count, 12);
    assert_true(isnan(run.gpu_use.items[0].util_pct));
}

TEST(interactive_jobs_are_told_from_batch_jobs)
{
    assert_string_equal(read_field("JobName", "sys/dashboard/sys/bc_jupyter").application,
                        "bc_jupyter");
    assert_string_equal(read_one("JobID|JobName\n1|x\n1.interactive|\n").application, "shell");
    assert_string_equal(read_one("JobID|JobName\n1|bash\n1.batch|batch\n").kind, "batch");
    assert_null(read_field("NCPUS", "1").kind);
}

TEST(a_change_of_daylight_saving_gives_no_negative_wait)
{
    /* Oslo's clocks went back from 03:00 to 02:00 on 26 October, and on from 02:00 on 30 March. */
    struct collected all =
        read_as((struct reading){0}, "Europe/Oslo",
                "JobID|Submit|Start|End|Elapsed\n"
                "1|2025-10-26T02:50:00|2025-10-26T02:10:00|2025-10-26T02:40:00|00:30:00\n"
                "2|2025-10-26T01:50:00|2025-10-26T02:10:00|2025-10-26T03:10:00|01:00:00\n"
                "3|2025-03-30T01:50:00|2025-03-30T03:10:00|2025-03-30T03:20:00|00:10:00\n");
    static const int64_t waits_min[] = {20, 80, 20};

    for (size_t i = 0; i < ARRAY_LEN(waits_min); i++) {
        const struct run *run = &all.runs.items[i];

        assert_int_equal(run->start_time - run->submit_time, waits_min[i] * MINUTE_S);
        assert_int_equal(run->end_time - run->start_time, run->elapsed_s);
    }
}

TEST(json_of_old_and_new_releases_gives_the_same_job)
{
    static const char *const forms[] = {
        "{\"jobs\":[{\"job_id\":13,\"array\":{\"job_id\":11,\"task_id\":0},\"state\":{\"current\":"
        "\"FAILED\"},\"time\":{\"start\":1736121600,\"limit\":5},\"tres\":{\"allocated\":[{"
        "\"type\":"
        "\"gres\",\"name\":\"gpu\",\"count\":2}]},\"steps\":[{\"step\":{\"id\":\"batch\"},\"tres\":"
        "{\"requested\":{\"max\":[{\"type\":\"mem\",\"name\":null,\"count\":4096}]}}}]}]}",
        "{\"meta\":{},\"jobs\":[{\"job_id\":13,\"array\":{\"job_id\":11,\"task\":\"\",\"task_id\":"
        "{\"set\":true,\"number\":0}},\"state\":{\"current\":[\"FAILED\"]},\"time\":{\"start\":"
        "1736121600,\"limit\":{\"set\":true,\"number\":5}},\"tres\":{\"allocated\":[{\"type\":"
        "\"energy\",\"count\":-2},{\"type\":\"gres\",\"name\":\"gpu\",\"count\":2}]},\"steps\":[{"
        "\"step\":{\"id\":\"13.batch\"},\"tres\":{\"requested\":{\"max\":[{\"type\":\"mem\","
        "\"count\":4096}]}}}]}]}",
    };

    for (size_t i = 0; i < ARRAY_LEN(forms); i++) {
        struct run run = read_one(forms[i]);

        assert_string_equal(run.id, "11_0");
        assert_string_equal(run.state, "FAILED");
        assert_int_equal(run.start_time, JANUARY_6);
        assert_int_equal(run.time_limit_s * 10 + run.gpus, 3002);
        assert_int_equal(run.mem_used_bytes, 4096);
    }
    assert_string_equal(
        read_one("{\"jobs\":[{\"job_id\":11,\"array\":{\"job_id\":11,\"task\":\"0x13C\"}}]}").id,
        "11_[2-5,8]");
    assert_string_equal(
        read_one("{\"jobs\":[{\"job_id\":6,\"state\":{\"current\":[\"PENDING\",\"REQUEUED\"]}}]}")
            .state,
        "REQUEUED");
}

UNIT_MAIN(UNIT_TEST(every_layout_gives_the_same_job),
          UNIT_TEST(fields_name_the_columns_of_a_dump_without_a_header),
          UNIT_TEST(a_cut_list_of_resources_leaves_gpus_unknown_and_says_so),
          UNIT_TEST(stray_delimiters_and_line_breaks_go_to_free_text),
          UNIT_TEST(a_bad_row_is_rejected_with_its_line_and_the_rest_is_read),
          UNIT_TEST(ids_of_every_form), UNIT_TEST(durations_and_limits_of_every_form),
          UNIT_TEST(requested_memory_of_every_form), UNIT_TEST(gpus_of_every_form),
          UNIT_TEST(a_job_that_never_started_holds_nothing),
          UNIT_TEST(steps_add_up_in_any_order_and_count_once),
          UNIT_TEST(steps_whose_ids_a_spreadsheet_took_for_numbers_are_still_steps),
          UNIT_TEST(what_was_not_measured_is_not_zero),
          UNIT_TEST(a_jobstats_summary_gives_use_by_node_and_gpu),
          UNIT_TEST(interactive_jobs_are_told_from_batch_jobs),
          UNIT_TEST(a_change_of_daylight_saving_gives_no_negative_wait),
          UNIT_TEST(json_of_old_and_new_releases_gives_the_same_job))
