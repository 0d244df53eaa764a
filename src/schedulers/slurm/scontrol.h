/* The Key=value text of scontrol show. */
#pragma once

#include "model/snapshot.h"

/* The word after the first " KEY=" in RECORD, or NULL if it is absent or means "no value". */
const char *scontrol_word(struct arena *arena, const char *record, const char *key);
/* From scontrol -o show reservation. */
void scontrol_read_reservations(struct arena *arena, const char *text, struct snapshot *snapshot);
