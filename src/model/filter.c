#include "model/filter.h"

#include "base/text.h"
#include "model/gpu_catalogue.h"

#include <string.h>
#include <strings.h>

static bool takes(const char *list, const char *value)
{
    return !list || text_in_list(list, value);
}

static bool takes_one_of(const char *list, const char *values)
{
    return !list || text_lists_meet(list, values);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return word && strlen(word) == length && strncasecmp(text, word, length) == 0;
}

bool filter_takes_gpu_type(const struct filter *filter, const char *type)
{
    /* HTCondor and Determined have only the maker's names, such as "NVIDIA A100-SXM4-80GB". */
    const char *model = filter->gpu_type && type && strchr(type, ' ') ? gpu_model_name(type) : NULL;

    for (const char *item = filter->gpu_type; item && type;) {
        size_t length = strcspn(item, ",");

        if (is_word(item, length, type) || is_word(item, length, model))
            return true;
        item = item[length] ? item + length + 1 : NULL;
    }
    return !filter->gpu_type;
}

static bool takes_gpus(const struct filter *filter, const gpu_set *gpus)
{
    VECTOR_EACH (entry, *gpus) {
        if (filter_takes_gpu_type(filter, entry->type))
            return true;
    }
    return !filter->gpu_type;
}

static bool takes_owner(const struct filter *filter, const struct job *job)
{
    return takes(filter->user, job->user) && takes(filter->account, job->account) &&
           takes(filter->qos, job->qos);
}

job_list filter_jobs(struct arena *arena, const struct filter *filter,
                     const struct snapshot *snapshot)
{
    job_list jobs = {0};

    VECTOR_EACH (job, snapshot->jobs) {
        bool over = job->phase == JOB_ENDED && !text_equal(job->state, "COMPLETING");

        if (takes_owner(filter, job) && takes_one_of(filter->partition, job->partition) &&
            takes_gpus(filter, &job->gpu_types) &&
            (filter->state ? text_in_list(filter->state, job->state) : !over))
            *VECTOR_PUSH(arena, jobs) = job;
    }
    return jobs;
}

static bool takes_node_state(struct arena *arena, const struct filter *filter,
                             const struct node *node)
{
    text_list words = text_split(arena, filter->state ? node->state : NULL, '+');
    text_list wanted = text_split(arena, filter->state, ',');

    /* DRAIN, DRAINED and DRAINING, or MIX and MIXED, mean the same to the person who asks. */
    VECTOR_EACH (word, words) {
        VECTOR_EACH (state, wanted) {
            if (text_starts(*word, *state) || text_starts(*state, *word))
                return true;
        }
    }
    return !filter->state;
}

static bool takes_tenants(const struct filter *filter, const struct node *node)
{
    VECTOR_EACH (job, node->jobs) {
        if (takes_owner(filter, *job))
            return true;
    }
    return !filter->user && !filter->account && !filter->qos;
}

node_list filter_nodes(struct arena *arena, const struct filter *filter,
                       const struct snapshot *snapshot)
{
    node_list nodes = {0};

    VECTOR_EACH (node, snapshot->nodes) {
        if (takes_one_of(filter->partition, node->partitions) &&
            takes_gpus(filter, &node->gpu_types) && takes_node_state(arena, filter, node) &&
            takes_tenants(filter, node))
            *VECTOR_PUSH(arena, nodes) = node;
    }
    return nodes;
}

const char *filter_describe(struct arena *arena, const struct filter *filter)
{
    const char *const parts[][2] = {
        {"user", filter->user},           {"account", filter->account},
        {"partition", filter->partition}, {"QoS", filter->qos},
        {"GPU type", filter->gpu_type},   {"state", filter->state},
        {"cluster", filter->cluster},
    };
    text_list set = {0};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        if (parts[i][1])
            *VECTOR_PUSH(arena, set) = arena_printf(arena, "%s %s", parts[i][0], parts[i][1]);
    }
    return set.count ? text_join(arena, &set, ", ") : NULL;
}
