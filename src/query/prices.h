/* What hours cost, by the configuration, whose prices may change on a date. */
#pragma once

#include "query/history.h"

struct prices {
    const char *currency; /* may be NULL */
    bool any;
};

extern const struct config_key price_config_keys[];

/* Sets history->prices, and defines the macros of query/prices.sql. */
int prices_define(struct history *history, struct error *err);
/* "1,234.50 USD". */
const char *price_format(struct arena *arena, const struct prices *prices, double cost);
