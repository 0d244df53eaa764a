/* Takes people out of a capture, and leaves it fit to replay with the same figures. */
#pragma once

#include "schedulers/capture.h"

/* Rewrites each output field by field. Whatever it cannot place is dropped, never passed on. */
void capture_anonymize(struct arena *arena, struct capture *capture);
