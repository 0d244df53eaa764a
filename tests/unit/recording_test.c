/* What the recorder writes reads back the same: whole, from its end alone, and after any cut. */
#include "recorder/recording_file.h"

#include "base/file.h"

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <unistd.h>

#include <cmocka.h>

#define START 1772359200.0

struct written {
    struct arena *arena;
    struct recording recording;
    struct recording_file file;
    double cpu_time_s, busy_s, last_busy_time; /* the last two of its last GPU */
    int64_t peak_bytes;
};

static struct written write_samples(guint32 seed, int samples, int gpus)
{
    struct written out = {arena_create(), recording_none(), .last_busy_time = START};
    struct node_series *series = &out.recording.series;
    GRand *random = g_rand_new_with_seed(seed);
    const char *folder;
    struct error err;

    assert_int_equal(folder_temporary(out.arena, NULL, &folder, &err), 0);
    out.recording.id = "../7";
    out.recording.name = "two\n\nstate\nlines";
    out.recording.start_time = START;
    series->node = "n1";
    for (int i = 0; i < gpus; i++)
        node_series_gpu(out.arena, series, arena_printf(out.arena, "%d", i));
    out.file = recording_file_in(out.arena, folder, &out.recording);
    for (int i = 1; i <= samples; i++) {
        double time = START + 10 * i, util_pct = g_rand_int_range(random, 0, 9) ? 0 : 60;

        series->latest = (struct node_sample){time,
                                              10,
                                              g_rand_int_range(random, 0, 64) / 4.0,
                                              KIB * g_rand_int_range(random, 1, 1 << 30),
                                              0,
                                              NAN};
        VECTOR_EACH (gpu, series->gpus)
            gpu->latest = (struct gpu_sample){time, 10, util_pct, 30000 * MIB, 301.5, 61};
        out.cpu_time_s += 10 * series->latest.busy_cpus;
        out.peak_bytes = MAX(out.peak_bytes, series->latest.mem_used_bytes);
        out.busy_s += util_pct / 10;
        out.last_busy_time = util_pct > 0 ? time : out.last_busy_time;
        recording_file_add(&out.file, &out.recording);
    }
    g_rand_free(random);
    return out;
}

static struct recording read_back(const struct written *written, bool whole)
{
    struct recording read;
    struct stat status;
    struct error err;
    int fd = recording_open(written->file.path, &status, &err);

    assert_int_equal(whole ? recording_read(written->arena, fd, 0, &read, &err)
                           : recording_read_latest(written->arena, fd, &status, &read, &err),
                     0);
    close(fd);
    return read;
}

static void assert_totals(const struct written *written, bool whole)
{
    struct node_series series = read_back(written, whole).series;
    const struct gpu_totals *gpu = &series.gpus.items[series.gpus.count - 1].totals;

    assert_true(series.latest.time == written->recording.series.latest.time);
    assert_true(fabs(series.totals.cpu_time_s - written->cpu_time_s) < 0.01);
    assert_int_equal(series.totals.mem_used_bytes, written->peak_bytes);
    assert_true(isnan(series.totals.written_bytes));
    assert_true(fabs(gpu->busy_s - written->busy_s) < 0.01);
    assert_true(written->last_busy_time == series.latest.time
                    ? isnan(gpu->idle_since)
                    : gpu->idle_since == written->last_busy_time);
}

static void finish(struct written *written)
{
    recording_file_end(&written->file, &written->recording);
    arena_destroy(written->arena);
}

static void the_end_alone_gives_the_totals(void **state)
{
    (void)state;
    for (guint32 seed = 1; seed <= 40; seed++) {
        struct written written = write_samples(seed, (int)seed * 13, 1 + (int)seed % 8);

        assert_totals(&written, true);
        assert_totals(&written, false);
        finish(&written);
    }
}

static void any_cut_leaves_the_samples_before_it(void **state)
{
    struct written written = write_samples(1, 300, 2);

    (void)state;
    for (off_t length = written.file.length; length > written.file.length - 4000; length -= 7) {
        assert_int_equal(ftruncate(written.file.fd, length), 0);
        struct node_series whole = read_back(&written, true).series;
        struct node_series end = read_back(&written, false).series;

        assert_true(whole.latest.time == START + 10 * (double)whole.samples.count);
        assert_true(end.latest.time == whole.latest.time);
        assert_true(end.totals.cpu_time_s == whole.totals.cpu_time_s);
    }
    finish(&written);
}

static void a_recording_stays_within_its_bound(void **state)
{
    struct written written = write_samples(2, 9000, RECORDING_MOST_GPUS);

    (void)state;
    assert_true(written.file.length < RECORDING_MOST_BYTES);
    assert_true(read_back(&written, true).series.samples.count < 9000);
    assert_totals(&written, true);
    assert_totals(&written, false);
    finish(&written);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_alone_gives_the_totals),
        cmocka_unit_test(any_cut_leaves_the_samples_before_it),
        cmocka_unit_test(a_recording_stays_within_its_bound),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
