/* What a running server consists of. Only the parts that have locks change after start-up. */
#pragma once

#include "web/access.h"
#include "web/gate.h"
#include "web/lookout.h"
#include "web/reply_cache.h"
#include "web/target.h"

struct site {
    const struct request *origin; /* of `muster serve`: the sources and the configuration */
    const struct command *const *commands; /* ends in NULL */
    text_list base_path;
    double refresh_s;
    double query_limit_s;
    struct access access;

    struct lookout *lookout;  /* NULL without a scheduler */
    const char *no_scheduler; /* then, why */
    struct reply_cache *cache;
    struct gate *live_gate, *history_gate; /* apart, so that long queries never delay live views */
};

/* An exchange whose viewer is known. */
struct visit {
    const struct site *site;
    struct exchange *exchange;
    struct target target; /* what is left of it below the route */
    struct viewer viewer;
};

/* A request for COMMAND that reads the server's own sources. */
void site_request(const struct site *site, struct arena *arena, const struct command *command,
                  struct request *request);
/* NULL unless HTTP offers a command of that name or alias. */
const struct command *site_view(const struct site *site, const char *name);
/* The shared snapshot. Without a scheduler there is none, and the trouble says so. */
struct sighting site_sighting(const struct site *site, struct arena *arena);
/* Text that changes when the history does. */
const char *site_history_stamp(const struct site *site, struct arena *arena);
