/* Jansson's values, tied to an arena and read with "unknown" in mind. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <jansson.h>

/* The arena takes over the caller's reference. Returns VALUE. */
json_t *json_keep(struct arena *arena, json_t *value);
/* The result belongs to the arena. Errors name the line. */
int json_parse(struct arena *arena, const char *text, size_t length, json_t **value,
               struct error *err);
int json_read_file(struct arena *arena, const char *path, json_t **value, struct error *err);
/* Indented, and replaced atomically. */
int json_write_file(struct arena *arena, const char *path, const json_t *value, unsigned mode,
                    struct error *err);

/* A member of OBJECT; NULL or UNKNOWN if it is absent or of another type. */
const char *json_text_at(const json_t *object, const char *key);
int64_t json_integer_at(const json_t *object, const char *key);
/* A new value: null for UNKNOWN. */
json_t *json_known(int64_t value);
