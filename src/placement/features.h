/* Constraints on a node's features, as Slurm and Spur write them: "a100&(ib|roce)". */
#pragma once

#include <stdbool.h>

/* False for an expression in another language, such as HTCondor's requirements. */
bool features_can_judge(const char *constraints);
/* Whether a node with the comma list FEATURES could be one of the job's nodes. True if there is no
 * constraint, or none that can be judged. */
bool features_satisfy(const char *features, const char *constraints);
