/* HTCondor, read through condor_q and condor_status. A machine is a node, and an accounting group
 * an account. */
#pragma once

#include "schedulers/ranking.h"
#include "schedulers/saved.h"

extern const struct scheduler condor_scheduler;
/* Job and slot ads, in the -long or the -json form. */
extern const struct saved_reader condor_saved_reader;

extern const struct submitter condor_submitter;
extern const struct examiner condor_examiner;
extern const struct anonymizer condor_anonymizer;
extern const struct queue_helper condor_queue_helper;

int condor_rank(struct runner *runner, struct ranking *ranking, struct error *err);
