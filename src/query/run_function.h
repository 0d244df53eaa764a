/* Lets SQL ask C about a run, so that a judgement is written once. */
#pragma once

#include "engine/loader.h"

/* A struct run that knows only the comma list COLUMNS. */
const struct record_type *run_type_of(struct arena *arena, const char *columns);
/* Defines NAME(struct_pack(COLUMNS)). MAP gets such a run, and fills in a record of the type TO. */
int run_function_define(struct database *database, const char *name, const char *columns,
                        const struct record_type *to, record_mapper *map, struct error *err);
