/* HTCondor's past jobs: condor_history, or job ads that were saved. */
#pragma once

#include "schedulers/feed.h"

extern const struct feed condor_feed;
