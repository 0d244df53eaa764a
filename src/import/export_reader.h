/* What `muster export` writes as text: the store's columns by name. Others are passed over. */
#pragma once

#include "schedulers/feed.h"

/* Each returns 1; or 0, with nothing taken from the input, if it is no such export; or -1. */
int export_read_csv(struct input *input, const struct reading *reading, struct run_sink *sink,
                    struct error *err);
/* JSON lines, or one JSON document. */
int export_read_json(struct input *input, const struct reading *reading, struct run_sink *sink,
                     struct error *err);
