/* Anonymizing the text of Slurm's commands, as far as Spur prints the same. */
#pragma once

#include "schedulers/anonymize.h"

extern const struct field_rule slurm_field_rules[];

/* scontrol show. */
void slurm_rewrite_show(struct rewrite *rewrite);
