/* Asking a Prometheus server for series, by its HTTP API. */
#pragma once

#include "base/config.h"
#include "base/http.h"

struct prometheus {
    struct arena *arena;
    struct http_request request; /* its address and login, for every query */
    const char *cluster;         /* the value of the label `cluster`, or NULL for any */
    double timeout_s;
};

struct prometheus_point {
    int64_t time;
    double value;
};

struct prometheus_series {
    const json_t *labels;
    VECTOR(struct prometheus_point) points; /* in order; those that are no number are left out */
};

struct prometheus_query {
    const char *expression;
    /* It is evaluated at UNTIL, and at STEPS - 1 earlier moments that are STEP_S apart. */
    int64_t until, step_s, steps;
    VECTOR(struct prometheus_series) series;
};

/* The server refuses a query of more steps than this. */
enum { PROMETHEUS_MOST_STEPS = 11000 };

extern const struct config_key prometheus_config_keys[];

bool prometheus_is_configured(const struct config *config);
/* Checks the configuration, and calls nobody. CLUSTER is the scheduler's name for it, or NULL. */
int prometheus_open(struct arena *arena, const struct config *config, const char *cluster,
                    struct prometheus *server, struct error *err);
/* Asks side by side, and fails unless every query has its whole answer. */
int prometheus_ask(const struct prometheus *server, struct prometheus_query *queries, size_t count,
                   struct error *err);
/* Reads the body of one answer. */
int prometheus_read_answer(struct arena *arena, const char *text, size_t length,
                           struct prometheus_query *query, struct error *err);
/* A PromQL string whose regular expression matches each of WORDS, and nothing else. */
const char *prometheus_any_of(struct arena *arena, const text_list *words);
