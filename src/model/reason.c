#include "model/reason.h"

#include "base/text.h"

struct reason reason_look_up(const struct reason_row *rows, const char *text)
{
    while (rows->start && !text_starts(text, rows->start))
        rows++;
    return rows->start ? rows->reason : (struct reason){.cause = CAUSE_OTHER};
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {
        [CAUSE_LIMIT] = "limit",
        [CAUSE_DEPENDENCY] = "dependency",
        [CAUSE_HARDWARE] = "hardware",
        [CAUSE_PRIORITY] = "priority",
        [CAUSE_HELD] = "held",
        [CAUSE_RESERVATION] = "reservation",
        [CAUSE_IMPOSSIBLE] = "impossible",
        [CAUSE_OTHER] = "other",
        [CAUSE_UNSTATED] = "other",
    };

    return names[cause];
}
