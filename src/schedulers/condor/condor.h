/* HTCondor, read through condor_q and condor_status. A machine is a node, and an accounting group
 * an account. */
#pragma once

#include "schedulers/saved.h"

extern const struct scheduler condor_scheduler;
/* Job and slot ads, in the -long or the -json form. */
extern const struct saved_reader condor_saved_reader;
