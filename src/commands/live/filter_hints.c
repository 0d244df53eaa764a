#include "commands/live/filter_hints.h"

#include "base/text.h"

/* Distinct names, in the order in which they were met. */
struct names {
    text_list list;
    struct map set;
};

static void add_name(struct arena *arena, struct names *names, const char *name)
{
    if (name && map_add(arena, &names->set, name))
        *VECTOR_PUSH(arena, names->list) = name;
}

static void add_names(struct arena *arena, struct names *names, const char *list, char separator)
{
    text_list items = text_split(arena, list, separator);

    VECTOR_EACH (item, items)
        add_name(arena, names, *item);
}

static void suggest(struct document *doc, const char *what, const char *typed,
                    const struct names *names)
{
    const char *nearest = text_nearest(typed, &names->list);

    if (nearest)
        document_note(doc, "Nothing here has the %s '%s'; did you mean '%s'?", what, typed,
                      nearest);
}

static void check_names(struct document *doc, const char *what, const char *wanted,
                        const struct names *names)
{
    text_list items = text_split(doc->arena, wanted, ',');

    VECTOR_EACH (item, items) {
        if (!map_get(&names->set, *item))
            suggest(doc, what, *item, names);
    }
}

static void check_owners(struct document *doc, const struct filter *filter,
                         const struct snapshot *snapshot)
{
    struct names users = {0}, accounts = {0}, qos = {0};

    add_name(doc->arena, &users, snapshot->caller);
    VECTOR_EACH (job, snapshot->jobs) {
        add_name(doc->arena, &users, job->user);
        add_name(doc->arena, &accounts, job->account);
        add_name(doc->arena, &qos, job->qos);
    }
    check_names(doc, "user", filter->user, &users);
    check_names(doc, "account", filter->account, &accounts);
    check_names(doc, "QoS", filter->qos, &qos);
}

static void check_partitions(struct document *doc, const struct filter *filter,
                             const struct snapshot *snapshot)
{
    struct names partitions = {0};

    VECTOR_EACH (node, snapshot->nodes)
        add_names(doc->arena, &partitions, node->partitions, ',');
    check_names(doc, "partition", filter->partition, &partitions);
}

static void check_gpu_type(struct document *doc, const char *typed, struct names *types)
{
    VECTOR_EACH (type, types->list) {
        if (filter_takes_gpu_type(&(struct filter){.gpu_type = typed}, *type))
            return;
    }
    text_list_sort(&types->list);
    if (types->list.count)
        document_note(doc, "No node has the GPU type '%s'; the types are %s.", typed,
                      text_join(doc->arena, &types->list, ", "));
}

static void check_gpu_types(struct document *doc, const struct filter *filter,
                            const struct snapshot *snapshot)
{
    text_list wanted = text_split(doc->arena, filter->gpu_type, ',');
    struct names types = {0};

    VECTOR_EACH (node, snapshot->nodes) {
        VECTOR_EACH (entry, node->gpu_types)
            add_name(doc->arena, &types, entry->type);
    }
    VECTOR_EACH (typed, wanted)
        check_gpu_type(doc, *typed, &types);
}

void filter_hints_add(struct document *doc, const struct filter *filter,
                      const struct snapshot *snapshot)
{
    if (filter->user || filter->account || filter->qos)
        check_owners(doc, filter, snapshot);
    if (filter->partition)
        check_partitions(doc, filter, snapshot);
    if (filter->gpu_type)
        check_gpu_types(doc, filter, snapshot);
}

void filter_hints_add_for_nodes(struct document *doc, const struct filter *filter,
                                const struct snapshot *snapshot)
{
    text_list wanted = text_split(doc->arena, filter->state, ',');
    struct names states = {0};

    filter_hints_add(doc, filter, snapshot);
    add_names(doc->arena, &states, "IDLE,MIXED,ALLOCATED,DOWN,DRAIN,RESERVED", ',');
    VECTOR_EACH (state, wanted) {
        if (!map_get(&states.set, *state) &&
            !filter_nodes(doc->arena, &(struct filter){.state = *state}, snapshot).count)
            suggest(doc, "state", *state, &states);
    }
}
