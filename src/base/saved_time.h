/* Times as files have them, also after a trip through a spreadsheet. */
#pragma once

#include "base/zone.h"

enum date_order { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST };

struct time_style {
    const struct zone *zone; /* of times that name none */
    enum date_order order;   /* of dates such as 01/02/2025 */
};

/* The order that the dates in SAMPLE prove, as 13/02/2025 does. */
enum date_order date_order_of(const char *sample);

/* What time_parse() takes, and "2025/1/6 8:00", "6.1.2025", "1/6/25 8:00 AM", "6-Jan-2025",
 * "Jan 6, 2025" and a spreadsheet's count of days. For a date whose order is not known, it fails
 * with a usage error that names --date-order: stop there, as other rows are no better. */
int saved_time_parse(const struct time_style *style, const char *text, struct moments *time,
                     struct error *err);
