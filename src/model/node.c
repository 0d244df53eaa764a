#include "model/node.h"

#include "base/text.h"

#include <string.h>

void node_init(struct node *node)
{
    *node = (struct node){
        .cpus = UNKNOWN,
        .cpus_held = UNKNOWN,
        .mem_bytes = UNKNOWN,
        .mem_held_bytes = UNKNOWN,
        .gpus = UNKNOWN,
        .gpus_held = UNKNOWN,
        .gpu_mem_bytes = UNKNOWN,
        .gpus_usable = UNKNOWN,
    };
}

static const char *full_word(const char *word)
{
    static const char *const words[][2] = {
        {"ALLOC", "ALLOCATED"}, {"MIX", "MIXED"},          {"COMP", "COMPLETING"},
        {"DRNG", "DRAINING"},   {"RESV", "RESERVED"},      {"MAINT", "MAINTENANCE"},
        {"PLND", "PLANNED"},    {"UNK", "UNKNOWN"},        {"ERR", "ERROR"},
        {"SUSP", "SUSPENDED"},  {"FAILG", "FAILING"},      {"FUTR", "FUTURE"},
        {"INVAL", "INVALID"},   {"BOOT", "REBOOT_ISSUED"},
    };

    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (text_equal(word, words[i][0]))
            return words[i][1];
    }
    return word;
}

void node_set_state(struct arena *arena, struct node *node, const char *state)
{
    static const char in_service[] =
        "IDLE,MIXED,ALLOCATED,COMPLETING,RESERVED,PLANNED,POWERED_DOWN,POWERING_UP";
    static const char not_in_service[] = "DRAINED,DRAINING,FAILING,FUTURE,UNKNOWN,ERROR,SUSPENDED,"
                                         "INVALID";
    static const char bad_flags[] = "DOWN,DRAIN,FAIL,NOT_RESPONDING,MAINTENANCE,INVALID_REG,"
                                    "REBOOT_REQUESTED,REBOOT_ISSUED,POWERING_DOWN,BLOCKED";
    static const char bad_marks[] = "*$@^%";
    char *upper = text_upper(arena, state);
    size_t length = strlen(upper);
    bool is_waking;
    text_list words;

    while (length && strchr("*~#!%$@^+-", upper[length - 1]))
        upper[--length] = '\0';
    words = text_split(arena, upper, '+');
    /* A node that sleeps or boots cannot respond, but takes jobs. */
    is_waking = strstr(upper, "POWERING_UP") || strstr(upper, "POWERED_DOWN");
    node->out_of_service = !words.count || strpbrk(state + length, bad_marks);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i] = full_word(words.items[i]);

        if (is_waking && text_equal(word, "NOT_RESPONDING"))
            continue;
        node->out_of_service |= i ? text_in_list(bad_flags, word) : !text_in_list(in_service, word);
        node->reserved |= text_equal(word, "RESERVED");
    }
    node->state_is_unclear = words.count && !text_in_list(in_service, words.items[0]) &&
                             !text_in_list(not_in_service, words.items[0]) &&
                             !text_in_list(bad_flags, words.items[0]);
    if (strchr(state + length, '*'))
        *VECTOR_PUSH(arena, words) = "NOT_RESPONDING";
    node->state = words.count ? text_join(arena, &words, "+") : NULL;
}

void node_set_gpus(struct arena *arena, struct node *node, gpu_set all, const gpu_set *held)
{
    node->gpu_types = all;
    node->gpus = gpu_set_total(&all);
    node->gpu_types_held = (gpu_set){0};
    node->gpus_held = held || !node->gpus ? 0 : UNKNOWN;
    if (!held)
        return;
    VECTOR_EACH (entry, *held) {
        /* On a node of one type, that is the type of whatever is held. */
        const char *type = all.count == 1 ? all.items[0].type : entry->type;

        gpu_set_add(arena, &node->gpu_types_held, type, entry->count);
        node->gpus_held += entry->count;
    }
}

static int64_t left(int64_t total, int64_t held)
{
    if (!known(total) || !known(held))
        return UNKNOWN;
    return total > held ? total - held : 0;
}

int64_t node_gpus_unheld(const struct node *node)
{
    return left(node->gpus, node->gpus_held);
}

/* A job's share of one of its nodes, taking them as alike. */
static int64_t share_of(const struct job *job, enum obstacle obstacle)
{
    int64_t amount = obstacle == OBSTACLE_NO_CPUS ? job->cpus : job->mem_bytes;

    return known_or(amount, 0) / (int64_t)(job->node_names.count ? job->node_names.count : 1);
}

static enum obstacle find_obstacle(struct node *node)
{
    if (node->out_of_service)
        return OBSTACLE_OUT_OF_SERVICE;
    if (node->reserved)
        return OBSTACLE_RESERVED;
    VECTOR_EACH (job, node->jobs) {
        if ((*job)->exclusive) {
            node->blocker = *job;
            return OBSTACLE_EXCLUSIVE;
        }
    }
    if (left(node->cpus, node->cpus_held) == 0)
        return OBSTACLE_NO_CPUS;
    if (known_or(node->mem_held_bytes, 0) > 0 && known(node->mem_bytes) &&
        left(node->mem_bytes, node->mem_held_bytes) < NODE_LEAST_USEFUL_MEM_BYTES)
        return OBSTACLE_NO_MEMORY;
    return node->gpus_shared ? OBSTACLE_SHARED : OBSTACLE_NONE;
}

void node_assess(struct node *node)
{
    int64_t unheld = node_gpus_unheld(node);

    node->blocker = NULL;
    node->obstacle = find_obstacle(node);
    if (node->obstacle == OBSTACLE_NONE || node->obstacle == OBSTACLE_SHARED)
        node->gpus_usable = left(unheld, node->gpus_shared);
    else
        node->gpus_usable = 0;
    if (node->obstacle != OBSTACLE_NO_CPUS && node->obstacle != OBSTACLE_NO_MEMORY)
        return;
    VECTOR_EACH (job, node->jobs) {
        if (!node->blocker ||
            share_of(*job, node->obstacle) > share_of(node->blocker, node->obstacle))
            node->blocker = *job;
    }
}

static const char *shortage_text(struct arena *arena, const struct node *node, const char *name)
{
    bool cpus = node->obstacle == OBSTACLE_NO_CPUS;
    const char *what = cpus ? "cores" : "memory";
    const char *how_much = cpus || node->mem_held_bytes >= node->mem_bytes ? "all" : "nearly all";
    size_t others = node->jobs.count - 1;

    if (!node->blocker)
        return arena_printf(arena, "%s has no %s left", name, what);
    if (!others)
        return arena_printf(arena, "job %s holds %s the %s of %s", node->blocker->id, how_much,
                            what, name);
    return arena_printf(arena, "job %s and %s hold %s the %s of %s", node->blocker->id,
                        count_of(arena, (int64_t)others, "other"), how_much, what, name);
}

const char *node_obstacle_text(struct arena *arena, const struct node *node, const char *name)
{
    const char *verb = strpbrk(name, "[,") ? "are" : "is", *condition = "out of service";

    switch (node->obstacle) {
    case OBSTACLE_NONE:
        return NULL;
    case OBSTACLE_OUT_OF_SERVICE:
        if (node->state && strstr(node->state, "DRAIN"))
            condition = node->jobs.count ? "draining" : "drained";
        if (text_starts(node->state, "DOWN"))
            condition = "down";
        if (node->state_is_unclear)
            condition = "in an unknown state";
        if (!node->reason)
            return arena_printf(arena, "%s %s %s", name, verb, condition);
        return arena_printf(arena, "%s %s %s (%s)", name, verb, condition, node->reason);
    case OBSTACLE_RESERVED:
        if (!node->reservation)
            return arena_printf(arena, "%s %s reserved", name, verb);
        return arena_printf(arena, "%s %s reserved for %s", name, verb, node->reservation);
    case OBSTACLE_EXCLUSIVE:
        return arena_printf(arena, "job %s holds %s exclusively", node->blocker->id, name);
    case OBSTACLE_SHARED:
        return arena_printf(arena, "shards use %s of %s", count_of(arena, node->gpus_shared, "GPU"),
                            name);
    default:
        return shortage_text(arena, node, name);
    }
}
