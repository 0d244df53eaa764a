#include "schedulers/slurm/tres.h"

#include "base/text.h"
#include "schedulers/slurm/values.h"

#include <string.h>

enum { LONGEST_ITEM = 255 };
#define MOST_DEVICES ((int64_t)1 << 31)

/* Copies the item at *TEXT, less anything in parentheses, and steps past its comma. *DETAIL gets
 * the last opening parenthesis, or NULL. */
static int next_item(const char **text, char item[LONGEST_ITEM + 1], const char **detail)
{
    size_t length = 0;
    const char *at = *text;

    *detail = NULL;
    for (; *at && *at != ','; at++) {
        if (*at == '(') {
            *detail = at;
            at = strchr(at, ')');
            if (!at)
                return -1;
        } else if (length < LONGEST_ITEM) {
            item[length++] = *at;
        } else {
            return -1;
        }
    }
    item[length] = '\0';
    *text = at + (*at == ',');
    return 0;
}

static int device_count(const char *text, int64_t *count)
{
    return bytes_parse(text, 1, count) < 0 || *count > MOST_DEVICES ? -1 : 0;
}

static int read_tres_item(struct arena *arena, char *item, struct tres *tres, int64_t *typed_shards)
{
    char *value = strchr(item, '=');
    const char *type;
    int64_t count;

    if (!value)
        return -1;
    *value++ = '\0';
    if (text_equal(item, "cpu"))
        return device_count(value, &tres->cpus);
    if (text_equal(item, "mem"))
        return bytes_parse(value, MIB, &tres->mem_bytes);
    if (text_equal(item, "node"))
        return device_count(value, &tres->nodes);
    if (text_equal(item, "gres/gpu"))
        return device_count(value, &tres->gpus);
    if (text_in_list("gres/shard,gres/mps", item))
        return device_count(value, &tres->shards);
    type = text_after(item, "gres/gpu:");
    if (!type && !text_starts(item, "gres/shard:") && !text_starts(item, "gres/mps:"))
        return 0;
    if (device_count(value, &count) < 0)
        return -1;
    if (type)
        gpu_set_add(arena, &tres->gpu_types, arena_strdup(arena, type), count);
    else
        *typed_shards = known_or(*typed_shards, 0) + count;
    return 0;
}

int tres_parse(struct arena *arena, const char *text, struct tres *tres)
{
    struct tres read = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, {0}, UNKNOWN};
    int64_t typed_shards = UNKNOWN;
    char item[LONGEST_ITEM + 1];
    const char *detail;

    for (text = slurm_text(text); text && *text;) {
        if (next_item(&text, item, &detail) < 0 ||
            (*item && read_tres_item(arena, item, &read, &typed_shards) < 0))
            return -1;
    }
    read.shards = known_or(read.shards, typed_shards);
    *tres = read;
    return 0;
}

/* In "(2/8,0/8,1/8)", two devices have shards in use. */
static int64_t busy_devices(const char *detail)
{
    int64_t busy = 0, used;

    if (!detail || !memchr(detail, '/', strcspn(detail, ")")))
        return UNKNOWN;
    while (*detail != ')') {
        detail++;
        busy += digits_scan(&detail, &used) == 0 && used > 0;
        detail += strcspn(detail, ",)");
    }
    return busy;
}

static int read_gres_item(struct arena *arena, char *item, const char *detail, struct gres *gres)
{
    enum { MOST_PARTS = 4 };
    char *parts[MOST_PARTS], *equals = strchr(item, '=');
    const char *type = NULL;
    int64_t count = 1;
    size_t given;

    if (text_starts(item, "gres/") || text_starts(item, "gres:"))
        item += strlen("gres/");
    if (equals)
        *equals = ':';
    given = text_cut(item, ':', parts, MOST_PARTS);
    if (!text_in_list("gpu,shard,mps", parts[0]))
        return 0;
    if (given > MOST_PARTS)
        return -1;
    /* A type may start with a digit too, as 2080ti and 3g.40gb do. */
    if (given > 1 && device_count(parts[given - 1], &count) == 0)
        given--;
    else if (given > 2)
        return -1;
    for (size_t i = 1; i < given; i++) {
        if (*parts[i] && !text_equal(parts[i], "no_consume"))
            type = parts[i];
    }
    if (text_equal(parts[0], "gpu")) {
        gpu_set_add(arena, &gres->gpus, arena_strdup(arena, type), count);
    } else {
        gres->shards += count;
        if (known(busy_devices(detail)))
            gres->gpus_with_shards = known_or(gres->gpus_with_shards, 0) + busy_devices(detail);
    }
    return 0;
}

int gres_parse(struct arena *arena, const char *text, struct gres *gres)
{
    struct gres read = {.gpus_with_shards = UNKNOWN};
    char item[LONGEST_ITEM + 1];
    const char *detail;

    for (text = slurm_text(text); text && *text;) {
        if (next_item(&text, item, &detail) < 0 || read_gres_item(arena, item, detail, &read) < 0)
            return -1;
    }
    *gres = read;
    return 0;
}
