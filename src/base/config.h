/* The YAML configuration, checked against the keys that the modules declare. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <jansson.h>

enum config_type {
    CONFIG_TEXT,
    CONFIG_SWITCH,
    CONFIG_INTEGER,  /* 0 or more */
    CONFIG_NUMBER,   /* 0 or more */
    CONFIG_BYTES,    /* "4G"; a bare number is GiB. Read with config_integer() */
    CONFIG_DURATION, /* "2h"; a bare number is seconds. Read with config_integer() */
    CONFIG_LIST,     /* a sequence of text, or one comma list */
};

/* A module lists its keys in `const struct config_key NAME_config_keys[]`, which ends in {0} and
 * has a row in cli/registry.c. */
struct config_key {
    const char *path; /* "store.path"; a "*" part stands for any name, or any item of a sequence */
    enum config_type type;
    const char *help;
};

struct config {
    const char *path; /* NULL if there is no file */
    json_t *root;     /* typed values; NULL if empty. Walk it for keys with "*" */
};

/* Reads PATH; if that is NULL, the first of MUSTER_CONFIG and the usual places, or nothing.
 * KEY_TABLES ends in NULL. The result belongs to the arena. */
int config_load(struct arena *arena, const char *path, const struct config_key *const *key_tables,
                struct config *config, struct error *err);
/* The same for text; NAME stands in messages. */
int config_parse(struct arena *arena, const char *name, const char *text, size_t length,
                 const struct config_key *const *key_tables, struct config *config,
                 struct error *err);

/* NULL if the dotted path is not set. */
json_t *config_get(const struct config *config, const char *path);
const char *config_text(const struct config *config, const char *path, const char *fallback);
bool config_switch(const struct config *config, const char *path, bool fallback);
int64_t config_integer(const struct config *config, const char *path, int64_t fallback);
double config_number(const struct config *config, const char *path, double fallback);
text_list config_list(struct arena *arena, const struct config *config, const char *path);

/* "true", "False", "yes", "off", "1" and the like. */
int switch_parse(const char *text, bool *on);
