/* The objects of a JSON file one by one, so that its size does not matter. */
#pragma once

#include "base/input.h"

#include <jansson.h>

enum { JSON_DEEPEST_NESTING = 64 };
#define JSON_LONGEST_ITEM_BYTES (128 * MIB)

struct json_item {
    json_t *value; /* NULL if the text is no JSON */
    const char *text;
    const char *fault; /* why it is none */
    int64_t line;
};

/* The item lasts only for the call. */
typedef int json_item_taker(void *context, const struct json_item *item, struct error *err);

/* Takes the objects in the arrays that are named in the comma list KEYS, in the outermost object
 * or one just within it. With KEYS NULL: the outermost objects, or those of outermost arrays. */
int json_items_read(struct input *input, const char *keys, json_item_taker *take, void *context,
                    struct error *err);
