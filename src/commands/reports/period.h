/* The local hours, days, weeks or months that a trend is counted in. */
#pragma once

#include <stdint.h>

enum { WEEK_DAYS = 7, DAY_HOURS = 24 };

enum period { PERIOD_HOUR, PERIOD_DAY, PERIOD_WEEK, PERIOD_MONTH };

/* The shortest of which a span holds at most MOST, or else months. */
enum period period_for(int64_t span_s, int64_t most);
const char *period_name(enum period period);
/* When the period that holds TIME begins, and when the next one does. Weeks begin on Monday. */
int64_t period_start(enum period period, int64_t time);
int64_t period_next(enum period period, int64_t time);
