#include "base/json_items.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_KEY = 63, DEEPEST_KEY = 2, OUTSIDE = -1 };

struct scanner {
    const char *keys;
    json_item_taker *take;
    void *context;
    int64_t line, item_line;
    int depth;
    int list_depth, item_depth; /* at which the array of items, and the item, were opened */
    bool in_string, escaped, is_lines;
    char key[LONGEST_KEY + 1]; /* the last string outside an item */
    size_t key_length;
    struct buffer item;
};

static int take_item(struct scanner *scanner, struct error *err)
{
    struct arena *arena = arena_create();
    struct json_item item = {.text = utf8_repair(arena, scanner->item.data),
                             .line = scanner->item_line};
    json_error_t fault;
    int rc;

    item.value = json_loads(item.text, 0, &fault);
    if (!item.value && json_error_code(&fault) == json_error_numeric_overflow)
        item.value = json_loads(item.text, JSON_DECODE_INT_AS_REAL, &fault);
    item.fault = item.value ? NULL : fault.text;
    rc = scanner->take(scanner->context, &item, err);
    json_decref(item.value);
    arena_destroy(arena);
    buffer_clear(&scanner->item);
    scanner->item_depth = OUTSIDE;
    return rc;
}

static void scan_string(struct scanner *scanner, char c)
{
    scanner->in_string = scanner->escaped || c != '"';
    scanner->escaped = !scanner->escaped && c == '\\';
    if (scanner->in_string && scanner->item_depth == OUTSIDE && scanner->key_length < LONGEST_KEY)
        scanner->key[scanner->key_length++] = c;
}

static int open_bracket(struct scanner *scanner, char c, struct error *err)
{
    bool in_list = scanner->list_depth != OUTSIDE && scanner->depth == scanner->list_depth + 1;

    scanner->key[scanner->key_length] = '\0';
    if (scanner->item_depth == OUTSIDE && c == '{' &&
        (in_list || (!scanner->keys && !scanner->depth))) {
        scanner->item_depth = scanner->depth;
        scanner->item_line = scanner->line;
    } else if (scanner->item_depth == OUTSIDE && c == '[' && scanner->list_depth == OUTSIDE &&
               (scanner->keys
                    ? scanner->depth <= DEEPEST_KEY && text_in_list(scanner->keys, scanner->key)
                    : !scanner->depth)) {
        scanner->list_depth = scanner->depth;
    }
    if (++scanner->depth > JSON_DEEPEST_NESTING)
        return error_set(err, "line %" PRId64 " is nested deeper than the limit of %d",
                         scanner->line, JSON_DEEPEST_NESTING);
    return 0;
}

/* Returns 1 if C ends an item. In JSON lines, so does the end of a line that was cut short. */
static int scan(struct scanner *scanner, char c, struct error *err)
{
    if (c == '\n') {
        scanner->line++;
        if (scanner->is_lines && scanner->item_depth == 0) {
            scanner->depth = 0;
            scanner->in_string = scanner->escaped = false;
            return 1;
        }
    } else if (scanner->in_string) {
        scan_string(scanner, c);
    } else if (c == '"') {
        scanner->in_string = true;
        scanner->key_length = 0;
    } else if (c == '{' || c == '[') {
        return open_bracket(scanner, c, err);
    } else if ((c == '}' || c == ']') && scanner->depth > 0) {
        if (--scanner->depth == scanner->list_depth)
            scanner->list_depth = OUTSIDE;
        scanner->is_lines |=
            scanner->item_depth == 0 && !scanner->depth && scanner->line == scanner->item_line;
        return scanner->depth == scanner->item_depth;
    }
    return 0;
}

static int scan_block(struct scanner *scanner, const char *text, size_t length, struct error *err)
{
    size_t from = 0;

    for (size_t at = 0; at < length; at++) {
        int ended;

        from = scanner->item_depth == OUTSIDE ? at : from;
        ended = scan(scanner, text[at], err);
        if (ended > 0)
            buffer_add(&scanner->item, text + from, at + 1 - from);
        if (ended < 0 || (ended && take_item(scanner, err) < 0))
            return -1;
    }
    if (scanner->item_depth != OUTSIDE)
        buffer_add(&scanner->item, text + from, length - from);
    if (scanner->item.length > JSON_LONGEST_ITEM_BYTES)
        return error_set(
            err, "the object at line %" PRId64 " is larger than the limit of %" PRId64 " MiB",
            scanner->item_line, JSON_LONGEST_ITEM_BYTES / MIB);
    return 0;
}

int json_items_read(struct input *input, const char *keys, json_item_taker *take, void *context,
                    struct error *err)
{
    struct scanner scanner = {
        keys, take, context, .line = 1, .list_depth = OUTSIDE, .item_depth = OUTSIDE};
    const char *text;
    size_t length;
    int rc;

    while ((rc = input_peek(input, 1, &text, &length, err)) == 0 && length &&
           (rc = scan_block(&scanner, text, length, err)) == 0)
        input_skip(input, length);
    if (rc == 0 && scanner.depth > 0)
        rc = take(context,
                  &(struct json_item){NULL, scanner.item.length ? scanner.item.data : "",
                                      "the file is cut short here",
                                      scanner.item.length ? scanner.item_line : scanner.line},
                  err);
    buffer_free(&scanner.item);
    return rc;
}
