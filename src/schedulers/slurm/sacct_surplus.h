/* sacct escapes nothing, so a record may have more delimiters than its header: "cat a | wc" as a
 * name, "a100|h100" as a constraint. This finds the fields that they belong in. */
#pragma once

#include "schedulers/slurm/sacct_layout.h"

/* Joins the COUNT parts, which were cut from one string in place, into one for each column. False
 * if no way of doing so leaves every field looking as it should. */
bool sacct_surplus_join(struct arena *arena, const struct sacct_layout *layout, const char **parts,
                        size_t count);
