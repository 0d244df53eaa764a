/* Real GRES strings, states and limits from other people's clusters, against EXPECTED.tsv. */
#include "unit.h"

#include "base/file.h"
#include "base/text.h"
#include "model/hostlist.h"
#include "schedulers/slurm/sacctmgr.h"
#include "schedulers/slurm/saved.h"
#include "schedulers/slurm/scontrol.h"
#include "schedulers/slurm/sinfo.h"
#include "schedulers/slurm/values.h"

#include <stdlib.h>
#include <string.h>

enum expected { RUNNING = 5, PENDING_RECORDS, PENDING_TASKS, GPUS_HELD, GPUS, NODES, COLUMNS };

static text_list lines_of(const char *name)
{
    const char *folder = getenv("MUSTER_PUBLIC_SAMPLES");
    const char *path =
        arena_printf(arena, "%s/%s", folder ? folder : "../shared/samples/public", name);
    struct error err;
    char *text = NULL;

    if (file_read(arena, path, &text, NULL, &err) < 0)
        skip();
    return text_split(arena, text, '\n');
}

static int64_t expected(const char *name, enum expected column)
{
    text_list rows = lines_of("EXPECTED.tsv");
    int64_t value = UNKNOWN;
    char *cells[COLUMNS + 1];

    VECTOR_EACH (row, rows) {
        if (text_cut(arena_strdup(arena, *row), '\t', cells, COLUMNS + 1) >= COLUMNS &&
            text_equal(cells[0], name))
            integer_parse(cells[column], &value);
    }
    return value;
}

TEST(gres_and_states_of_nodes)
{
    static const char name[] = "slurm-live/osc-sinfo-gres.txt";
    text_list lines = lines_of(name);
    int64_t gpus = 0, held = 0;
    struct map seen = {0};

    VECTOR_EACH (line, lines) {
        text_list words = text_split(arena, *line, ' ');
        struct node node;

        assert_int_equal(words.count, 4);
        node_init(&node);
        assert_int_equal(sinfo_set_gres(arena, &node, words.items[1], words.items[2]), 0);
        node_set_state(arena, &node, words.items[3]);
        assert_int_equal(node.out_of_service, text_starts(words.items[3], "drain") ||
                                                  text_starts(words.items[3], "down"));
        if (map_add(arena, &seen, words.items[0])) {
            gpus += node.gpus;
            held += node.gpus_held;
        }
    }
    assert_int_equal(gpus, expected(name, GPUS));
    assert_int_equal(held, expected(name, GPUS_HELD));
    assert_int_equal(seen.count, expected(name, NODES));
}

TEST(resources_and_states_of_jobs)
{
    enum { PER_NODE, ID = 2, STATE = 9, TRES = 28, FIELDS };
    static const char name[] = "slurm-live/gcm-squeue.txt";
    text_list lines = lines_of(name);
    int64_t running = 0, tasks = 0, gpus = 0;

    VECTOR_EACH (line, lines) {
        char *fields[FIELDS + 1];
        struct saved_resources resources = {0};
        struct job job;

        assert_true(text_cut(arena_strdup(arena, text_replace(arena, *line, "|#", "\t")), '\t',
                             fields, FIELDS + 1) > FIELDS);
        job_init(&job);
        job_set_state(&job, fields[STATE]);
        resources.allocated = resources.requested = fields[TRES];
        resources.per_node = fields[PER_NODE];
        assert_null(saved_set_resources(arena, &resources, &job));
        assert_int_equal(job_id_tasks(fields[ID], &job.tasks), 0);
        running += job.phase == JOB_HOLDING;
        gpus += job.phase == JOB_HOLDING ? job.gpus : 0;
        tasks += job.phase == JOB_WAITING ? job.tasks : 0;
    }
    assert_int_equal(running, expected(name, RUNNING));
    assert_int_equal(tasks, expected(name, PENDING_TASKS));
    assert_int_equal(gpus, expected(name, GPUS_HELD));
}

TEST(caps_of_a_qos)
{
    text_list lines = lines_of("slurm-live/gcm-sacctmgr-qos.txt");
    struct allowance caps = ALLOWANCE_NONE;
    int64_t most_gpus = 0;

    VECTOR_EACH (line, lines) {
        text_list cells = text_split(arena, *line, '|');

        VECTOR_EACH (cell, cells) {
            if (strchr(*cell, '='))
                assert_int_equal(sacctmgr_parse_caps(arena, *cell, &caps), 0);
            if (text_starts(*line, "normal2|") && caps.gpus > most_gpus && strchr(*cell, '='))
                most_gpus = caps.gpus;
        }
    }
    assert_int_equal(most_gpus, 8192);
}

TEST(host_lists_and_limits_of_partitions)
{
    text_list lines = lines_of("slurm-live/osc-scontrol-partitions.txt");
    struct error err;

    assert_int_equal(lines.count, 15);
    VECTOR_EACH (line, lines) {
        text_list names = {0};
        int64_t total, limit_s;

        assert_int_equal(hostlist_expand(arena, scontrol_word(arena, *line, "Nodes"), &names, &err),
                         0);
        assert_int_equal(slurm_count(scontrol_word(arena, *line, "TotalNodes"), &total), 0);
        assert_int_equal(names.count, total);
        assert_int_equal(slurm_duration(scontrol_word(arena, *line, "MaxTime"), MINUTE_S, &limit_s),
                         0);
    }
}

UNIT_MAIN(UNIT_TEST(gres_and_states_of_nodes), UNIT_TEST(resources_and_states_of_jobs),
          UNIT_TEST(caps_of_a_qos), UNIT_TEST(host_lists_and_limits_of_partitions))
