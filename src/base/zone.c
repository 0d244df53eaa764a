#include "base/zone.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

enum { FIRST_YEAR = 1990, LAST_YEAR = 2070 };
#define SAMPLE_S (14 * DAY_S) /* no zone changes there and back within this */

struct period {
    int64_t from;
    int64_t offset_s;
};

struct zone {
    VECTOR(struct period) periods;
};

static pthread_mutex_t environment_lock = PTHREAD_MUTEX_INITIALIZER;

static int64_t local_offset_s(int64_t time)
{
    struct tm local;

    return localtime_r(&(time_t){time}, &local) ? local.tm_gmtoff : 0;
}

/* The first moment after BEFORE, and up to AFTER, that has another offset. */
static int64_t find_change(int64_t before, int64_t after)
{
    int64_t offset_s = local_offset_s(before);

    while (after - before > 1) {
        int64_t middle = before + (after - before) / 2;

        *(local_offset_s(middle) == offset_s ? &before : &after) = middle;
    }
    return after;
}

static void sample_local_zone(struct arena *arena, struct zone *zone)
{
    int64_t time = time_from_date(FIRST_YEAR, 1, 1), offset_s;

    tzset();
    offset_s = local_offset_s(time);
    *VECTOR_PUSH(arena, zone->periods) = (struct period){INT64_MIN / 2, offset_s};
    for (; time < time_from_date(LAST_YEAR, 1, 1); time += SAMPLE_S) {
        if (local_offset_s(time + SAMPLE_S) != offset_s) {
            offset_s = local_offset_s(time + SAMPLE_S);
            *VECTOR_PUSH(arena, zone->periods) =
                (struct period){find_change(time, time + SAMPLE_S), offset_s};
        }
    }
}

/* The C library knows one zone at a time, so it is lent the other for a moment. That is not safe
 * beside other threads, so it is done only once: a server loads its zone before it starts any. */
static const struct zone *named_zone(const char *path)
{
    static struct arena *lasting;
    static struct map by_path;
    struct zone *zone = map_get(&by_path, path);
    const char *local;

    if (zone)
        return zone;
    lasting = lasting ? lasting : arena_create();
    zone = ARENA_NEW(lasting, struct zone);
    *map_place(lasting, &by_path, arena_strdup(lasting, path)) = zone;
    local = arena_strdup(lasting, getenv("TZ"));
    setenv("TZ", arena_printf(lasting, ":%s", path), 1);
    sample_local_zone(lasting, zone);
    if (local)
        setenv("TZ", local, 1);
    else
        unsetenv("TZ");
    tzset();
    return zone;
}

static bool fixed_offset(struct arena *arena, const char *name, int64_t *offset_s)
{
    int64_t time;

    if (strncasecmp(name, "UTC", 3) == 0 || strncasecmp(name, "GMT", 3) == 0)
        name = name[3] ? name + 3 : "Z";
    if (!*name || !strchr("Z+-", *name) ||
        time_parse(arena_printf(arena, "1970-01-01T00:00%s", name), &time) < 0)
        return false;
    *offset_s = -time;
    return true;
}

static const char *zone_file(struct arena *arena, const char *name)
{
    const char *folder = getenv("TZDIR");
    const char *path = arena_printf(arena, "%s/%s", folder ? folder : "/usr/share/zoneinfo", name);
    struct stat status;

    return isupper((unsigned char)*name) && !strchr(name, '.') && stat(path, &status) == 0 &&
                   S_ISREG(status.st_mode)
               ? path
               : NULL;
}

int zone_load(struct arena *arena, const char *name, const struct zone **zone, struct error *err)
{
    struct zone *loaded = ARENA_NEW(arena, struct zone);
    const char *path = NULL;
    int64_t offset_s;

    *zone = loaded;
    if (name && fixed_offset(arena, name, &offset_s)) {
        *VECTOR_PUSH(arena, loaded->periods) = (struct period){INT64_MIN / 2, offset_s};
        return 0;
    }
    if (name && !(path = zone_file(arena, name)))
        return error_usage(err, "unknown time zone '%s'; give one like Europe/Oslo, UTC or +02:00",
                           name);
    pthread_mutex_lock(&environment_lock);
    if (path)
        *zone = named_zone(path);
    else
        sample_local_zone(arena, loaded);
    pthread_mutex_unlock(&environment_lock);
    return 0;
}

bool zone_is_utc(const struct zone *zone)
{
    return zone->periods.count == 1 && zone->periods.items[0].offset_s == 0;
}

struct moments zone_moments(const struct zone *zone, int64_t wall)
{
    const struct period *periods = zone->periods.items;
    size_t low = 0, high = zone->periods.count;
    int64_t time;

    /* The last period whose clocks have shown this time, or an earlier one. */
    while (high - low > 1) {
        size_t middle = (low + high) / 2;

        *(periods[middle].from + periods[middle].offset_s <= wall ? &low : &high) = middle;
    }
    time = wall - periods[low].offset_s;
    if (high < zone->periods.count && time > periods[high].from)
        return MOMENTS_OF(periods[high].from);
    if (low && wall - periods[low - 1].offset_s < periods[low].from)
        return (struct moments){wall - periods[low - 1].offset_s, time};
    return MOMENTS_OF(time);
}
