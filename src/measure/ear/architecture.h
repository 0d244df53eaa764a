/* Kinds of node, and the ceilings that they put on a roofline. */
#pragma once

#include "base/config.h"

enum architecture_origin { FROM_ARCH_FILE, FROM_CONFIGURATION, FROM_BUILT_IN };

/* The figures are those of a whole node. */
struct architecture {
    const char *name;
    const char *hosts; /* a host list, or patterns with "*" and "?"; may be NULL */
    double cores, ghz, flops_per_cycle, mem_channels, mem_mts;
    double power_w; /* may be NAN */
    enum architecture_origin origin;
    text_list patterns;      /* HOSTS, with its ranges expanded */
    bool hosts_are_built_in; /* and so only right at one site */
};

typedef VECTOR(struct architecture) architecture_list;

/* Those of FILE, which may be NULL, then the configuration's, then the built-in ones. Of two with
 * one name only the first is kept; it takes the other's hosts if it has none. */
int architectures_load(struct arena *arena, const struct config *config, const char *file,
                       architecture_list *list, struct error *err);
/* By its name, or by a part of it that no other has. Case does not matter. */
int architecture_named(struct arena *arena, const architecture_list *list, const char *name,
                       const struct architecture **found, struct error *err);
/* NULL if none is known. */
const struct architecture *architecture_of_host(const architecture_list *list, const char *host);

/* In double precision. Single precision is twice this, and half precision nominally four times. */
double architecture_peak_gflops(const struct architecture *architecture);
double architecture_mem_gbs(const struct architecture *architecture);
