/* The evidence and the size of a run, for queries. */
#pragma once

#include "query/history.h"

/* Defines assess(struct_pack(...)), whose argument and result are listed in assessment.c. It may be
 * called again. */
int assessment_define(struct history *history, struct error *err);
