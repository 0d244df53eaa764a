#include "base/config.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#define MOST_BYTES (4 * MIB)
/* Aliases can make a small file expand without bound, so these count what they expand to. */
enum { MOST_VALUES = 100000 };
#define MOST_TEXT_BYTES (4 * MOST_BYTES)
/* libyaml's time grows with the square of these. */
enum { MOST_DEPTH = 32, MOST_ANCHORS = 1000 };

struct reader {
    struct arena *arena;
    const char *name;
    const struct config_key *const *key_tables;
    yaml_document_t document;
    size_t values, text_bytes;
    struct error *err;
};

int switch_parse(const char *text, bool *on)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};

    for (size_t i = 0; i < ARRAY_LEN(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *on = i % 2;
            return 0;
        }
    }
    return -1;
}

static const struct config_key *find_key(const struct reader *reader, const char *pattern)
{
    for (const struct config_key *const *table = reader->key_tables; *table; table++) {
        for (const struct config_key *key = *table; key->path; key++) {
            if (text_equal(key->path, pattern))
                return key;
        }
    }
    return NULL;
}

/* The names that may stand below PREFIX, which is empty or ends in a dot. */
static text_list names_below(const struct reader *reader, const char *prefix)
{
    text_list names = {0};

    for (const struct config_key *const *table = reader->key_tables; *table; table++) {
        for (const struct config_key *key = *table; key->path; key++) {
            const char *rest = text_after(key->path, prefix);

            if (rest)
                *VECTOR_PUSH(reader->arena, names) =
                    arena_strndup(reader->arena, rest, strcspn(rest, "."));
        }
    }
    return names;
}

static bool has_name(const text_list *names, const char *wanted)
{
    VECTOR_EACH (name, *names) {
        if (text_equal(*name, wanted))
            return true;
    }
    return false;
}

static const char *scalar_text(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_null(const yaml_node_t *node)
{
    const char *text = scalar_text(node);

    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || text_equal(text, "~") || text_equal(text, "null"));
}

/* Adds the place to the error that was just set. */
static json_t *failed_at(struct reader *reader, const yaml_node_t *node)
{
    error_prefix(reader->err, "%s line %zu", reader->name, node->start_mark.line + 1);
    return NULL;
}

/* Counts a node that is about to be read. False, with the error set, beyond the limits. */
static bool has_room_for(struct reader *reader, const yaml_node_t *node)
{
    reader->text_bytes += scalar_text(node) ? node->data.scalar.length : 0;
    if (++reader->values > MOST_VALUES)
        error_set(reader->err, "more than the limit of %d values", MOST_VALUES);
    else if (reader->text_bytes > MOST_TEXT_BYTES)
        error_set(reader->err, "its aliases expand to more than the limit of %d MiB",
                  (int)(MOST_TEXT_BYTES / MIB));
    else
        return true;
    failed_at(reader, node);
    return false;
}

static bool is_past_limits(const struct reader *reader)
{
    return reader->values > MOST_VALUES || reader->text_bytes > MOST_TEXT_BYTES;
}

static json_t *read_list(struct reader *reader, const yaml_node_t *node)
{
    text_list items = text_split(reader->arena, scalar_text(node), ',');
    json_t *list;

    if (node->type == YAML_MAPPING_NODE)
        return NULL;
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++) {
            const yaml_node_t *child = yaml_document_get_node(&reader->document, *item);

            if (!scalar_text(child) || !has_room_for(reader, child))
                return NULL;
            *VECTOR_PUSH(reader->arena, items) = scalar_text(child);
        }
    } else {
        reader->values += items.count;
        if (!has_room_for(reader, node))
            return NULL;
    }
    list = json_array();
    VECTOR_EACH (item, items)
        json_array_append_new(list, json_string(*item));
    return list;
}

static json_t *read_scalar(const char *text, enum config_type type)
{
    int64_t integer;
    double real;
    bool on;

    switch (type) {
    case CONFIG_SWITCH:
        return switch_parse(text, &on) == 0 ? json_boolean(on) : NULL;
    case CONFIG_INTEGER:
        return integer_parse(text, &integer) == 0 && integer >= 0 ? json_integer(integer) : NULL;
    case CONFIG_NUMBER:
        return real_parse(text, &real) == 0 && real >= 0 ? json_real(real) : NULL;
    case CONFIG_BYTES:
        return bytes_parse(text, GIB, &integer) == 0 ? json_integer(integer) : NULL;
    case CONFIG_DURATION:
        return duration_parse(text, 1, &integer) == 0 ? json_integer(integer) : NULL;
    default:
        return json_string(text);
    }
}

static json_t *read_value(struct reader *reader, const yaml_node_t *node,
                          const struct config_key *key, const char *shown)
{
    static const char *const expected[] = {
        [CONFIG_TEXT] = "text",
        [CONFIG_SWITCH] = "true or false",
        [CONFIG_INTEGER] = "a whole number of 0 or more",
        [CONFIG_NUMBER] = "a number of 0 or more",
        [CONFIG_BYTES] = "a size such as 4G",
        [CONFIG_DURATION] = "a duration such as 30s or 2h",
        [CONFIG_LIST] = "a list of text",
    };
    json_t *value = NULL;

    if (key->type == CONFIG_LIST)
        value = read_list(reader, node);
    else if (scalar_text(node))
        value = read_scalar(scalar_text(node), key->type);
    if (value || is_past_limits(reader))
        return value;
    error_set(reader->err, "'%s' must be %s", shown, expected[key->type]);
    return failed_at(reader, node);
}

static json_t *read_node(struct reader *reader, const yaml_node_t *node, const char *pattern,
                         const char *shown);

/* Adds one pair of a mapping to OBJECT. PREFIX is the declared path so far, SHOWN the typed one. */
static bool read_pair(struct reader *reader, const yaml_node_pair_t *pair, const char *prefix,
                      const char *shown, json_t *object)
{
    const yaml_node_t *name_node = yaml_document_get_node(&reader->document, pair->key);
    const yaml_node_t *value_node = yaml_document_get_node(&reader->document, pair->value);
    const char *name = scalar_text(name_node) ? scalar_text(name_node) : "";
    const char *full = arena_printf(reader->arena, "%s%s%s", shown, *shown ? "." : "", name);
    text_list names = names_below(reader, prefix);
    const char *part = has_name(&names, name) ? name : "*";

    if (!has_room_for(reader, name_node))
        return false;
    if (!has_name(&names, part)) {
        error_set(reader->err, "unknown key '%s'%s", full,
                  text_suggest(reader->arena, name, &names));
        return failed_at(reader, name_node);
    }
    if (json_object_get(object, name)) {
        error_set(reader->err, "'%s' is set twice", full);
        return failed_at(reader, name_node);
    }
    if (is_null(value_node))
        return true;
    return json_object_set_new(object, name,
                               read_node(reader, value_node,
                                         arena_printf(reader->arena, "%s%s", prefix, part),
                                         full)) == 0;
}

static json_t *read_node(struct reader *reader, const yaml_node_t *node, const char *pattern,
                         const char *shown)
{
    const struct config_key *key = find_key(reader, pattern);
    const char *prefix = *pattern ? arena_printf(reader->arena, "%s.", pattern) : "";
    text_list names = names_below(reader, prefix);
    json_t *result = NULL;
    bool good = true;

    if (!has_room_for(reader, node))
        return NULL;
    if (key && (node->type != YAML_MAPPING_NODE || !names.count))
        return read_value(reader, node, key, shown);
    if (node->type == YAML_MAPPING_NODE) {
        result = json_object();
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             good && pair < node->data.mapping.pairs.top; pair++)
            good = read_pair(reader, pair, prefix, shown, result);
    } else if (node->type == YAML_SEQUENCE_NODE && has_name(&names, "*")) {
        const char *item_pattern = arena_printf(reader->arena, "%s*", prefix);

        result = json_array();
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             good && item < node->data.sequence.items.top; item++) {
            const yaml_node_t *child = yaml_document_get_node(&reader->document, *item);

            good =
                json_array_append_new(result, read_node(reader, child, item_pattern, shown)) == 0;
        }
    } else {
        error_set(reader->err, "'%s' must hold keys, written as 'key: value'",
                  *shown ? shown : "the file");
        return failed_at(reader, node);
    }
    if (good)
        return result;
    json_decref(result);
    return NULL;
}

static int depth_change(yaml_token_type_t type)
{
    switch (type) {
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
        return 1;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
        return -1;
    default:
        return 0;
    }
}

/* Looks at the tokens alone, before anything is built of them. Loading reports what is not YAML. */
static int check_limits(struct reader *reader, yaml_parser_t *parser)
{
    int depth = 0, anchors = 0, values = 0;
    yaml_token_t token;

    while (depth >= 0 && yaml_parser_scan(parser, &token) && token.type != YAML_NO_TOKEN) {
        size_t line = token.start_mark.line + 1;

        depth += depth_change(token.type);
        anchors += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_TAG_DIRECTIVE_TOKEN;
        values += token.type == YAML_VALUE_TOKEN || token.type == YAML_FLOW_ENTRY_TOKEN ||
                  token.type == YAML_BLOCK_ENTRY_TOKEN || token.type == YAML_KEY_TOKEN;
        yaml_token_delete(&token);
        if (depth > MOST_DEPTH)
            return error_set(reader->err, "%s line %zu: nested deeper than the limit of %d levels",
                             reader->name, line, MOST_DEPTH);
        if (anchors > MOST_ANCHORS)
            return error_set(reader->err, "%s line %zu: more than the limit of %d anchors",
                             reader->name, line, MOST_ANCHORS);
        if (values > 2 * MOST_VALUES)
            return error_set(reader->err, "%s line %zu: more than the limit of %d values",
                             reader->name, line, MOST_VALUES);
    }
    return 0;
}

/* Empty documents, as a stray "---" makes them, do not count. */
static int read_documents(struct reader *reader, yaml_parser_t *parser, struct config *config)
{
    for (bool ended = false; !ended;) {
        const yaml_node_t *root;
        bool good = true;

        if (!yaml_parser_load(parser, &reader->document))
            return error_set(reader->err, "%s line %zu: not YAML: %s", reader->name,
                             parser->problem_mark.line + 1,
                             parser->problem ? parser->problem : "out of memory");
        root = yaml_document_get_root_node(&reader->document);
        ended = !root;
        if (root && !is_null(root) && config->root) {
            good = false;
            error_set(
                reader->err,
                "%s line %zu: a second YAML document begins; remove the '---' and join the two",
                reader->name, reader->document.start_mark.line + 1);
        } else if (root && !is_null(root)) {
            config->root = json_keep(reader->arena, read_node(reader, root, "", ""));
            good = config->root != NULL;
        }
        yaml_document_delete(&reader->document);
        if (!good)
            return -1;
    }
    return 0;
}

int config_parse(struct arena *arena, const char *name, const char *text, size_t length,
                 const struct config_key *const *key_tables, struct config *config,
                 struct error *err)
{
    struct reader reader = {.arena = arena, .name = name, .key_tables = key_tables, .err = err};
    yaml_parser_t scanner, parser;
    int rc;

    *config = (struct config){.path = name};
    yaml_parser_initialize(&scanner);
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&scanner, (const unsigned char *)text, length);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    rc = check_limits(&reader, &scanner) < 0 ? -1 : read_documents(&reader, &parser, config);
    yaml_parser_delete(&scanner);
    yaml_parser_delete(&parser);
    return rc;
}

static const char *find_file(struct arena *arena)
{
    static const char site_file[] = "/etc/muster/config.yaml";
    const char *named = getenv("MUSTER_CONFIG");
    const char *folder = folder_xdg(arena, "XDG_CONFIG_HOME", ".config");
    const char *user_file = folder ? arena_printf(arena, "%s/config.yaml", folder) : NULL;

    if (named && *named)
        return named;
    if (user_file && file_exists(user_file))
        return user_file;
    return file_exists(site_file) ? site_file : NULL;
}

int config_load(struct arena *arena, const char *path, const struct config_key *const *key_tables,
                struct config *config, struct error *err)
{
    size_t length;
    char *text;

    *config = (struct config){0};
    if (!path)
        path = find_file(arena);
    if (!path)
        return 0;
    if (file_read_within(arena, path, MOST_BYTES, &text, &length, err) < 0)
        return -1;
    return config_parse(arena, path, text, length, key_tables, config, err);
}

json_t *config_get(const struct config *config, const char *path)
{
    json_t *value = config->root;

    while (value && *path) {
        char name[128];
        size_t length = strcspn(path, ".");

        snprintf(name, sizeof(name), "%.*s", (int)length, path);
        value = json_object_get(value, name);
        path += length + (path[length] == '.');
    }
    return value;
}

const char *config_text(const struct config *config, const char *path, const char *fallback)
{
    const char *text = json_string_value(config_get(config, path));

    return text ? text : fallback;
}

bool config_switch(const struct config *config, const char *path, bool fallback)
{
    const json_t *value = config_get(config, path);

    return value ? json_is_true(value) : fallback;
}

int64_t config_integer(const struct config *config, const char *path, int64_t fallback)
{
    const json_t *value = config_get(config, path);

    return value ? json_integer_value(value) : fallback;
}

double config_number(const struct config *config, const char *path, double fallback)
{
    const json_t *value = config_get(config, path);

    return value ? json_number_value(value) : fallback;
}

text_list config_list(struct arena *arena, const struct config *config, const char *path)
{
    const json_t *list = config_get(config, path);
    text_list items = {0};

    for (size_t i = 0; i < json_array_size(list); i++)
        *VECTOR_PUSH(arena, items) = json_string_value(json_array_get(list, i));
    return items;
}
