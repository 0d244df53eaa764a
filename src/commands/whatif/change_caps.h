/* Changing a cap, as people type it. */
#pragma once

#include "base/error.h"
#include "replay/site.h"
#include "replay/workload.h"

/* TEXT is such as qos=normal,per=user,gpus=32. The holder must be one of the site's or of a job's.
 * *WORDS is the change in words. */
int caps_change(struct arena *arena, struct site *site, const struct catalogue *catalogue,
                const char *text, const char **words, struct error *err);
/* Whether TEXT is about one type of GPU. */
bool caps_names_type(const char *text);
