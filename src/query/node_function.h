/* Host lists in SQL. */
#pragma once

#include "engine/database.h"

/* Defines node_names(node_list): the names with commas between them, or NULL if it is no list. */
int node_function_register(struct database *database, struct error *err);
