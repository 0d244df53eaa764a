/* The Key=value text of scontrol show. */
#pragma once

#include "model/snapshot.h"

/* The word after the first " KEY=" in RECORD, or NULL if it is absent or means "no value". */
const char *scontrol_word(struct arena *arena, const char *record, const char *key);
/* The value of the line "KEY   = value" of scontrol show config, or NULL. */
const char *scontrol_setting(struct arena *arena, const char *config, const char *key);
/* The use in a line of scontrol show assoc_mgr, whose figures are "cap(used)". What the line lacks
 * is unknown. */
struct allowance scontrol_group_use(struct arena *arena, const char *line);
/* From scontrol -o show reservation. */
void scontrol_read_reservations(struct arena *arena, const char *text, struct snapshot *snapshot);
