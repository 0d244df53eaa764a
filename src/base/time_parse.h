/* Dates and times from text: as programs print them, people type them and spreadsheets save them.
 */
#pragma once

#include "base/zone.h"

enum date_order { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST };

struct time_style {
    const struct zone *zone; /* of times that name none */
    enum date_order order;   /* of dates such as 01/02/2025 */
};

/* The order that the dates in SAMPLE prove, as 13/02/2025 does. */
enum date_order date_order_of(const char *sample);

/* A date with an optional time of day and offset, or epoch seconds of nine digits or more. Without
 * an offset it is local time. Besides RFC 3339 it takes "2025/1/6 8:00", "6.1.2025", "13/6/25 8:00
 * AM", "6-Jan-2025" and "Jan 6, 2025", but no date whose order is in doubt. */
int time_parse(const char *text, int64_t *time);
/* Also "now", "3d ago", "now-7days", "14:30", and the start of what period_parse() takes. */
int time_parse_typed(const char *text, int64_t now, int64_t *time);
/* What time_parse() takes, in STYLE, and a spreadsheet's count of days. For a date whose order is
 * not known, it fails with a usage error that names --date-order: stop there, as other rows are no
 * better. */
int saved_time_parse(const struct time_style *style, const char *text, struct moments *time,
                     struct error *err);
