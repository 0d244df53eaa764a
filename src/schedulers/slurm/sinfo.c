#include "schedulers/slurm/sinfo.h"

#include "base/text.h"
#include "schedulers/slurm/records.h"
#include "schedulers/slurm/tres.h"
#include "schedulers/slurm/values.h"

#include <string.h>
#include <sys/param.h>

enum field {
    NAME,
    PARTITION,
    AVAILABLE,
    STATE,
    CPUS,
    MEMORY,
    MEMORY_HELD,
    GRES,
    GRES_USED,
    FEATURES,
    REASON,
    FIELD_COUNT,
    ALL_VALID = FIELD_COUNT,
};

static const char *const field_names[FIELD_COUNT] = {
    "NodeList", "Partition", "Available", "StateComplete", "CPUsState", "Memory",
    "AllocMem", "Gres",      "GresUsed",  "Features",      "Reason",
};

/* A node has a row for each of its partitions. */
struct seen {
    size_t index;
    bool in_open_partition;
};

const char *sinfo_format(struct arena *arena)
{
    return records_format(arena, field_names, FIELD_COUNT);
}

void sinfo_set_shards_held(struct node *node, int64_t shards, int64_t gpus_with_shards)
{
    node->shards_held = shards;
    if (shards && node->gpus) {
        int64_t each = MAX(node->shards / node->gpus, 1);

        node->gpus_shared =
            MIN(known_or(gpus_with_shards, (shards + each - 1) / each), node_gpus_unheld(node));
    }
}

int sinfo_set_gres(struct arena *arena, struct node *node, const char *all, const char *used)
{
    struct gres has, uses;

    if (gres_parse(arena, all, &has) < 0 || gres_parse(arena, used, &uses) < 0)
        return -1;
    node_set_gpus(arena, node, has.gpus, used ? &uses.gpus : NULL);
    node->shards = has.shards;
    sinfo_set_shards_held(node, uses.shards, uses.gpus_with_shards);
    return 0;
}

/* "allocated/idle/other/total" */
static int read_cpus(char *text, struct node *node)
{
    const char *total = strrchr(text, '/'), *at = text;

    return total && digits_scan(&at, &node->cpus_held) == 0 ? integer_parse(total + 1, &node->cpus)
                                                            : -1;
}

static int read_mebibytes(const char *text, int64_t *bytes)
{
    return slurm_text(text) ? bytes_parse(text, MIB, bytes) : 0;
}

static enum field read_node(struct arena *arena, char *const *fields, struct node *node)
{
    node->name = fields[NAME];
    node->features = slurm_text(fields[FEATURES]);
    node->reason = slurm_text(fields[REASON]);
    node_set_state(arena, node, fields[STATE]);
    if (!*node->name)
        return NAME;
    if (!*fields[STATE])
        return STATE;
    if (read_cpus(fields[CPUS], node) < 0)
        return CPUS;
    if (read_mebibytes(fields[MEMORY], &node->mem_bytes) < 0)
        return MEMORY;
    if (read_mebibytes(fields[MEMORY_HELD], &node->mem_held_bytes) < 0)
        return MEMORY_HELD;
    if (sinfo_set_gres(arena, node, fields[GRES], NULL) < 0)
        return GRES;
    return sinfo_set_gres(arena, node, fields[GRES], fields[GRES_USED]) < 0 ? GRES_USED : ALL_VALID;
}

/* Keeps the list sorted, as the order of sinfo's rows changes from call to call. */
static void add_partition(struct arena *arena, struct node *node, char *partition)
{
    text_list all = text_split(arena, node->partitions, ',');

    partition[strcspn(partition, "*")] = '\0';
    if (!*partition)
        return;
    *VECTOR_PUSH(arena, all) = partition;
    text_list_sort(&all);
    node->partitions = text_join(arena, &all, ",");
}

int sinfo_read(struct arena *arena, char *text, size_t length, struct snapshot *snapshot,
               struct error *err)
{
    struct records records = {"sinfo", field_names, FIELD_COUNT, text, text + length, 0};
    struct map by_name = {0};
    char *fields[FIELD_COUNT];
    int more;

    while ((more = records_next(&records, fields, err)) > 0) {
        struct seen *seen = map_get(&by_name, fields[NAME]);

        if (!seen) {
            enum field invalid = read_node(arena, fields, snapshot_add_node(arena, snapshot));

            if (invalid != ALL_VALID)
                return records_invalid(&records, fields, invalid, err);
            seen = ARENA_NEW(arena, struct seen);
            seen->index = snapshot->nodes.count - 1;
            *map_place(arena, &by_name, fields[NAME]) = seen;
        }
        seen->in_open_partition |= !text_in_list("down,drain,inact,inactive", fields[AVAILABLE]);
        add_partition(arena, &snapshot->nodes.items[seen->index], fields[PARTITION]);
    }
    if (more < 0)
        return -1;
    VECTOR_EACH (node, snapshot->nodes) {
        const struct seen *seen = map_get(&by_name, node->name);

        if (!seen->in_open_partition && !node->out_of_service) {
            node->out_of_service = true;
            node->reason = "its partitions are not up";
        }
    }
    return snapshot->nodes.count ? 0 : error_set(err, "sinfo lists no nodes");
}
