/* What measures jobs here, how much of the GPU time that covers, and what would raise it. */
#pragma once

#include "request/command.h"
#include "schedulers/checkup.h"

/* SNAPSHOT has no parts if there is no scheduler to read. */
void doctor_check_use(struct request *request, struct checkup *checkup,
                      const struct snapshot *snapshot);
