#include "base/zone.h"

#include "base/text.h"

#include <glib.h>
#include <stdlib.h>

enum { REMEMBERED_DAYS = 1024 };

/* GLib looks through all of a zone's changes for each time, and a history has millions. */
static _Thread_local struct remembered_day {
    const struct zone *zone;
    int64_t day;
    int64_t offset_s; /* UNKNOWN if the clocks change near that day */
} remembered_days[REMEMBERED_DAYS];

int zone_load(const char *name, const struct zone **zone, struct error *err)
{
    /* In POSIX's spelling UTC+2 lies west of Greenwich, which is not what people mean. */
    const char *offset =
        name && strlen(name) > 3 &&
                (!g_ascii_strncasecmp(name, "UTC", 3) || !g_ascii_strncasecmp(name, "GMT", 3))
            ? name + 3
            : name;

    *zone = name ? (const struct zone *)g_time_zone_new_identifier(
                       g_ascii_strcasecmp(name, "UTC") ? offset : "UTC")
                 : zone_local();
    return *zone ? 0
                 : error_usage(err,
                               "unknown time zone '%s'; give one like Europe/Oslo, UTC or +02:00",
                               name);
}

int zone_check_local(struct error *err)
{
    const char *name = getenv("TZ");
    GTimeZone *zone;

    if (!name || !*name || text_equal(name, ":"))
        return 0;
    /* GLib also takes a bare offset, which the C library does not. */
    zone = strchr("+-0123456789", *name) ? NULL : g_time_zone_new_identifier(name);
    if (!zone && text_in_list("Etc/UTC,:UTC,GMT,:/etc/localtime", name))
        return 0; /* where no zones are installed, these do mean UTC */
    if (!zone)
        return error_usage(
            err, "TZ names the unknown time zone '%s'; give one like Europe/Oslo or UTC", name);
    g_time_zone_unref(zone);
    return 0;
}

const struct zone *zone_local(void)
{
    static _Thread_local const struct zone *local;
    static _Thread_local const char *loaded_for; /* the value of TZ */

    if (!local || !text_equal(loaded_for, getenv("TZ"))) {
        local = (const struct zone *)g_time_zone_new_local();
        loaded_for = g_intern_string(getenv("TZ"));
    }
    return local;
}

bool zone_is_utc(const struct zone *zone)
{
    return text_in_list("UTC,Etc/UTC", g_time_zone_get_identifier((GTimeZone *)zone));
}

int64_t zone_offset_s(const struct zone *zone, int64_t time)
{
    GTimeZone *rules = (GTimeZone *)zone;

    return g_time_zone_get_offset(rules,
                                  g_time_zone_find_interval(rules, G_TIME_TYPE_UNIVERSAL, time));
}

struct moments zone_moments(const struct zone *zone, int64_t wall)
{
    int64_t day = wall / DAY_S, before_s, after_s;
    struct remembered_day *near = &remembered_days[(uint64_t)day % REMEMBERED_DAYS];
    gint64 shown = wall;

    if (near->zone == zone && near->day == day && known(near->offset_s))
        return MOMENTS_OF(wall - near->offset_s);
    before_s = zone_offset_s(zone, (day - 1) * DAY_S);
    after_s = zone_offset_s(zone, (day + 2) * DAY_S);
    *near = (struct remembered_day){zone, day, before_s == after_s ? before_s : UNKNOWN};
    if (zone_offset_s(zone, wall - before_s) == before_s &&
        zone_offset_s(zone, wall - after_s) == after_s)
        return (struct moments){wall - before_s, wall - after_s};
    before_s = g_time_zone_get_offset(
        (GTimeZone *)zone,
        g_time_zone_adjust_time((GTimeZone *)zone, G_TIME_TYPE_STANDARD, &shown));
    return MOMENTS_OF(shown - before_s);
}
