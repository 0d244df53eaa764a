#include "unit.h"

#include "base/text.h"
#include "model/hostlist.h"
#include "model/job.h"

static const char *expanded(const char *list)
{
    text_list names = {0};
    struct error err;

    return hostlist_expand(arena, list, &names, &err) < 0 ? "refused"
                                                          : text_join(arena, &names, " ");
}

/* As scontrol show hostnames gives them. */
TEST(host_lists_expand)
{
    assert_string_equal(expanded("gpu[01-02,10],cpu7"), "gpu01 gpu02 gpu10 cpu7");
    assert_string_equal(expanded("r[1-2]n[09-10]"), "r1n09 r1n10 r2n09 r2n10");
    assert_string_equal(expanded("n[9-10]-ib"), "n9-ib n10-ib");
    assert_string_equal(expanded(""), "");
}

TEST(broken_or_boundless_host_lists_are_refused)
{
    static const char *const lists[] = {"n[1-",
                                        "n]",
                                        "n[]",
                                        "n[2-1]",
                                        "n[a]",
                                        "n[1,]",
                                        "n[0-999999999999]",
                                        "a[0-999]b[0-999]c[0-999]"};

    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        assert_string_equal(expanded(lists[i]), "refused");
}

TEST(host_lists_compress)
{
    text_list names = text_split(arena, "gpu10 head gpu09 gpu01 gpu02 gpu02 cpu9 cpu10", ' ');

    assert_string_equal(hostlist_compress(arena, &names), "cpu[9-10],gpu[01-02,09-10],head");
}

TEST(array_ids_count_their_tasks)
{
    static const struct {
        const char *id;
        int64_t tasks;
    } examples[] = {{"7", 1},
                    {"11_0", 1},
                    {"111_[2-10%3]", 9},
                    {"5_[1,4-10:3]", 4},
                    {"5_[3-1]", UNKNOWN},
                    {"20_[1,4,", UNKNOWN},
                    {"5_[0-99999999999]", UNKNOWN},
                    {"5_[1-9:0]", UNKNOWN}};

    for (size_t i = 0; i < ARRAY_LEN(examples); i++) {
        int64_t tasks = UNKNOWN;

        job_id_tasks(examples[i].id, &tasks);
        assert_int_equal(tasks, examples[i].tasks);
    }
}

TEST(mig_slices_are_told_from_whole_gpus)
{
    assert_true(gpu_type_is_mig("3g.40gb"));
    assert_true(gpu_type_is_mig("nvidia_a100_1g.10gb"));
    assert_false(gpu_type_is_mig("a100_80gb"));
    assert_false(gpu_type_is_mig("a10g"));
    assert_false(gpu_type_is_mig(NULL));
}

UNIT_MAIN(UNIT_TEST(host_lists_expand), UNIT_TEST(broken_or_boundless_host_lists_are_refused),
          UNIT_TEST(host_lists_compress), UNIT_TEST(array_ids_count_their_tasks),
          UNIT_TEST(mig_slices_are_told_from_whole_gpus))
