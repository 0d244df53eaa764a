/* From the command's options to the scenarios that are replayed. */
#pragma once

#include "commands/whatif/answer.h"

extern const struct param_group change_params;

/* Refuses at once what is wrong whatever the history holds. */
int changes_check(const struct args *args, struct error *err);
/* Whether any cap, recorded or changed, is on one type of GPU. */
bool changes_cap_types(const struct args *args, const struct site *site);
/* Sets the study's changed scenario and its words, and the steps of a sweep. */
int changes_apply(const struct args *args, struct study *study, struct error *err);
