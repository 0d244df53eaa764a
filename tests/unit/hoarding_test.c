#include "unit.h"

#include "base/clock.h"
#include "base/file.h"
#include "import/files.h"
#include "request/command.h"

#include <string.h>

extern const struct command report_hoarding_command;

static void store_with_nodes(const char *store, const char *path, const struct snapshot *snapshot)
{
    static const struct config no_config;
    struct arena *own = arena_create(); /* holds the store's lock */
    struct store_writer writer;
    struct error err = {0};
    struct intake *intake;

    assert_int_equal(store_writer_open(own, store, &no_config, &writer, &err), 0);
    assert_int_equal(
        intake_open(own, &no_config, &(struct intake_options){0}, &writer, &intake, &err), 0);
    shapes_add_snapshot(&intake->shapes, snapshot, NULL, snapshot->time);
    assert_int_equal(intake_file(intake, path, &err), 0);
    assert_int_equal(intake_flush(intake, &err), 0);
    assert_int_equal(shapes_store(&intake->shapes, &writer, &err), 0);
    assert_int_equal(store_commit(&writer, snapshot->time, &err), 0);
    arena_destroy(own);
}

/* Ingests a job of 16 CPUs and 2 GPUs on g1 and g2, while g2 has G2_CPUS. */
static void ingest(const char *folder, const char *id, const char *day, int64_t g2_cpus)
{
    const char *path = arena_printf(arena, "%s/dump", folder);
    const char *dump =
        arena_printf(arena,
                     "JobID|User|State|Submit|Start|Elapsed|NodeList|AllocTRES\n"
                     "%s|ann|COMPLETED|%sT00:00:00|%sT00:00:00|01:00:00|g[1-2]|cpu=16,gres/gpu=2\n",
                     id, day, day);
    struct snapshot snapshot = {.parts = SNAPSHOT_NODES};
    struct error err = {0};

    assert_int_equal(time_parse(arena_printf(arena, "%sT12:00:00", day), &snapshot.time), 0);
    for (int i = 1; i <= 2; i++) {
        struct node *node = snapshot_add_node(arena, &snapshot);
        gpu_set gpus = {0};

        node->name = arena_printf(arena, "g%d", i);
        node->cpus = i == 1 ? 16 : g2_cpus;
        gpu_set_add(arena, &gpus, "a100", 4);
        node_set_gpus(arena, node, gpus, NULL);
    }
    assert_int_equal(file_write(arena, path, dump, strlen(dump), 0600, &err), 0);
    store_with_nodes(arena_printf(arena, "%s/store", folder), path, &snapshot);
}

static void give(struct request *request, const char *name, const char *value)
{
    struct error err = {0};

    assert_int_equal(args_add(&request->args, args_find(&request->args, name), value, &err), 0);
}

TEST(a_job_is_judged_by_its_nodes_as_they_were_then)
{
    struct error err = {0};
    struct request request;
    struct document *doc;
    const char *folder;

    assert_int_equal(folder_temporary(arena, NULL, &folder, &err), 0);
    ingest(folder, "1", "2025-01-01", 16);
    ingest(folder, "2", "2025-02-01", 24);
    ingest(folder, "3", "2025-03-01", 24);
    request_init(&request, arena, &report_hoarding_command);
    request.config = &(struct config){0};
    give(&request, "store", arena_printf(arena, "%s/store", folder));
    give(&request, "all", "true");
    give(&request, "table", "jobs");
    give(&request, "sort", "id");
    assert_int_equal(request_answer(&request, &doc, &err), 0);
    assert_int_equal(table_rows(doc->main_table), 3);
    assert_float_equal(table_real(doc->main_table, 0, "cpu_share_pct"), 50, 1e-6);
    assert_float_equal(table_real(doc->main_table, 2, "cpu_share_pct"), 40, 1e-6);
    assert_float_equal(table_real(doc->main_table, 2, "blocked_gpu_hours"), 1.2, 1e-6);
}

UNIT_MAIN(UNIT_TEST(a_job_is_judged_by_its_nodes_as_they_were_then))
