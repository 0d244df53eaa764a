/* What the recorder knows of each scheduler. It is apart from struct scheduler, which would bring
 * all of muster into that small program. */
#include "recorder/node_job.h"
#include "schedulers/scheduler.h"

#define DECLARE(name) extern const struct node_scheduler name##_on_node;
SCHEDULERS(DECLARE)

#define LIST(name) &name##_on_node,
const struct node_scheduler *const node_schedulers[] = {SCHEDULERS(LIST) NULL};
