#include "commands/whatif/change_caps.h"

#include "base/text.h"
#include "placement/caps.h"

#include <strings.h>

#define EXAMPLE "such as qos=normal,per=user,gpus=32 or account=vision,nodes=none"

bool caps_names_type(const char *text)
{
    return strstr(text, "gpus:") != NULL;
}

static int read_amount(const char *key, const char *value, struct limit *limit, struct error *err)
{
    bool is_memory = text_in_list("mem,memory", key);

    if (limit->resource)
        return error_usage(err, "give one resource, and --cap again for another");
    limit->gpu_type = text_after(key, "gpus:");
    limit->resource = limit->gpu_type ? "gpus" : is_memory ? "mem_bytes" : key;
    if (text_in_list("none,unlimited,-1", value))
        return 0;
    if ((is_memory ? bytes_parse(value, GIB, &limit->most) : integer_parse(value, &limit->most)) <
            0 ||
        limit->most < 0)
        return error_usage(err, "invalid amount '%s'", value);
    return 0;
}

static int read_item(struct arena *arena, const char *item, struct limit *limit, struct error *err)
{
    char *key = arena_strdup(arena, item), *value = strchr(key, '=');

    if (!value || !value[1])
        return error_usage(err, "'%s' is not NAME=VALUE; write a cap " EXAMPLE, item);
    *value = '\0';
    key = text_trim(key);
    value = text_trim(value + 1);
    if (text_in_list("qos,account,user", key)) {
        if (limit->holder)
            return error_usage(err, "name one QoS, account or user");
        limit->holder = key;
        limit->name = value;
    } else if (text_equal(key, "per") && text_in_list("user,account,group", value)) {
        limit->scope = value;
    } else if (text_in_list("nodes,gpus,cpus,mem,memory,jobs", key) || text_starts(key, "gpus:")) {
        return read_amount(key, value, limit, err);
    } else {
        return error_usage(err,
                           "'%s' is not one of qos=, account=, user=, per=user|account|group, "
                           "gpus=, gpus:TYPE=, nodes=, cpus=, mem= and jobs=",
                           item);
    }
    return 0;
}

static int check_holder(struct arena *arena, const struct site *site,
                        const struct catalogue *catalogue, const struct limit *limit,
                        struct error *err)
{
    text_list names = {0};

    VECTOR_EACH (row, site->limits) {
        if (text_equal(row->limit.holder, limit->holder) && row->limit.name)
            *VECTOR_PUSH(arena, names) = row->limit.name;
    }
    VECTOR_EACH (owner, catalogue->owners) {
        const char *name = text_equal(limit->holder, "qos")    ? owner->qos
                           : text_equal(limit->holder, "user") ? owner->user
                                                               : owner->account;

        if (name)
            *VECTOR_PUSH(arena, names) = name;
    }
    VECTOR_EACH (name, names) {
        if (text_equal(*name, limit->name))
            return 0;
    }
    return error_usage(err, "the window knows no %s '%s'%s", limit->holder, limit->name,
                       text_suggest(arena, limit->name, &names));
}

static int spell_type(const struct site *site, struct limit *limit, struct error *err)
{
    VECTOR_EACH (node, site->nodes) {
        VECTOR_EACH (gpus, node->node.gpu_types) {
            if (gpus->type && strcasecmp(gpus->type, limit->gpu_type) == 0) {
                limit->gpu_type = gpus->type;
                return 0;
            }
        }
    }
    return error_usage(err, "no node has GPUs of type '%s'", limit->gpu_type);
}

/* For a QoS without `per`, that of the one cap that it has on the resource. */
static int settle_scope(const struct site *site, struct limit *limit, struct error *err)
{
    const char *own = text_equal(limit->holder, "user") ? "user" : "group", *found = NULL;

    if (!text_equal(limit->holder, "qos") && limit->scope && !text_equal(limit->scope, own))
        return error_usage(err, "per=%s is only for a QoS", limit->scope);
    VECTOR_EACH (row, site->limits) {
        const struct limit *other = &row->limit;

        if (limit->scope || !text_equal(limit->holder, "qos") ||
            !text_equal(other->holder, "qos") || !text_equal(other->name, limit->name) ||
            limit_scope(other) >= CAP_JOB || !text_equal(other->resource, limit->resource) ||
            !text_equal(other->gpu_type, limit->gpu_type))
            continue;
        if (found && !text_equal(found, other->scope))
            return error_usage(err, "QoS %s has several such caps; add per=%s or per=%s",
                               limit->name, found, other->scope);
        found = other->scope;
    }
    limit->scope = limit->scope ? limit->scope : found ? found : own;
    return 0;
}

static const char *describe(struct arena *arena, const struct limit *limit, int64_t before)
{
    struct cap cap = {.resource = limit_resource(limit), .gpu_type = limit->gpu_type};
    const char *whom =
        arena_printf(arena, "%s%s %s",
                     text_equal(limit->holder, "qos") && limit_scope(limit) != CAP_GROUP
                         ? arena_printf(arena, "each %s of ", limit->scope)
                         : "",
                     text_equal(limit->holder, "qos") ? "QoS" : limit->holder, limit->name);

    if (limit->most < INT64_MAX)
        return arena_printf(arena, "a cap of %s%s for %s",
                            cap_amount_text(arena, &cap, limit->most),
                            known(before) && cap.resource != RESOURCE_MEMORY
                                ? arena_printf(arena, " (was %s)", count_format(arena, before))
                                : "",
                            whom);
    return arena_printf(arena, "no cap on %s for %s",
                        cap.resource == RESOURCE_MEMORY
                            ? "memory"
                            : strchr(cap_amount_text(arena, &cap, 2), ' ') + 1,
                        whom);
}

int caps_change(struct arena *arena, struct site *site, const struct catalogue *catalogue,
                const char *text, const char **words, struct error *err)
{
    text_list items = text_split(arena, text, ',');
    struct limit limit = {.most = INT64_MAX};
    int64_t before = UNKNOWN;
    const char *key;
    size_t kept = 0;

    VECTOR_EACH (item, items) {
        if (read_item(arena, *item, &limit, err) < 0)
            return -1;
    }
    if (!limit.holder || !limit.resource)
        return error_usage(err, "'%s' needs a holder and a resource, " EXAMPLE, text);
    if (check_holder(arena, site, catalogue, &limit, err) < 0 ||
        (limit.gpu_type && spell_type(site, &limit, err) < 0) ||
        settle_scope(site, &limit, err) < 0)
        return -1;
    key = limit_key(arena, &limit);
    VECTOR_EACH (row, site->limits) {
        if (text_equal(limit_key(arena, &row->limit), key))
            before = row->limit.most;
        else
            site->limits.items[kept++] = *row;
    }
    site->limits.count = kept;
    /* Only a cap that is new or lower can shut out a job that did run. */
    *VECTOR_PUSH(arena, site->limits) =
        (struct site_limit){limit, ALWAYS, limit.most < known_or(before, INT64_MAX)};
    *words = describe(arena, &limit, before);
    return 0;
}
