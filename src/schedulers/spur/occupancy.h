/* No command of Spur shows the GPUs in use on a node, so they are worked out from the jobs. */
#pragma once

#include "schedulers/spur/live.h"

/* Once all records are read. With a credential, Spur may list only the caller's jobs. */
int spur_settle_gpus(struct spur_live *live, bool has_credential, struct error *err);
