#include "query/prices.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/json.h"

#include <glib.h>
#include <inttypes.h>

const struct config_key price_config_keys[] = {
    {"prices.currency", CONFIG_TEXT, "what the prices are in, such as USD or credits"},
    {"prices.cpu_hour", CONFIG_NUMBER, "the price of one CPU for an hour"},
    {"prices.gpu_hour", CONFIG_NUMBER, "the price of one GPU for an hour, unless its type has one"},
    {"prices.gpu_types.*", CONFIG_NUMBER, "the same for this type of GPU, such as 'h100: 2.5'"},
    {"prices.kwh", CONFIG_NUMBER, "the price of a kilowatt-hour of recorded energy"},
    {"prices.changes.*.from", CONFIG_TEXT, "the date on which some prices change; the others stay"},
    {"prices.changes.*.cpu_hour", CONFIG_NUMBER, "the price of a CPU hour from then on"},
    {"prices.changes.*.gpu_hour", CONFIG_NUMBER, "that of a GPU hour"},
    {"prices.changes.*.gpu_types.*", CONFIG_NUMBER, "that of an hour of this type of GPU"},
    {"prices.changes.*.kwh", CONFIG_NUMBER, "that of a kilowatt-hour"},
    {0},
};

/* The prices that are set from a moment on. Before the first change, that is UNKNOWN. */
struct era {
    int64_t since;
    const json_t *prices;
};

typedef VECTOR(struct era) era_list;

static int compare_eras(const void *a, const void *b)
{
    return integer_compare(((const struct era *)a)->since, ((const struct era *)b)->since);
}

static int add_change(struct arena *arena, const struct config *config, const json_t *change,
                      era_list *eras, struct error *err)
{
    const char *from = json_text_at(change, "from");
    struct era era = {UNKNOWN, change};

    if (!from || time_parse_typed(from, 0, &era.since) < 0 || era.since < 366 * DAY_S)
        return error_set(err,
                         "%s: each of prices.changes needs 'from' with a date such as 2026-07-01",
                         config->path);
    VECTOR_EACH (other, *eras) {
        if (other->since == era.since)
            return error_set(err, "%s: prices.changes has %s twice", config->path, from);
    }
    *VECTOR_PUSH(arena, *eras) = era;
    return 0;
}

static int read_eras(struct arena *arena, const struct config *config, era_list *eras,
                     struct error *err)
{
    json_t *changes = config_get(config, "prices.changes"), *change;
    const char *name;
    size_t i;

    *VECTOR_PUSH(arena, *eras) = (struct era){UNKNOWN, config_get(config, "prices")};
    json_array_foreach (changes, i, change) {
        if (add_change(arena, config, change, eras, err) < 0)
            return -1;
    }
    json_object_foreach (changes, name, change) {
        if (add_change(arena, config, change, eras, err) < 0)
            return -1;
    }
    VECTOR_SORT(*eras, compare_eras);
    return 0;
}

/* The price KEY in the era LAST, as SQL. A GPU's own type comes first, by its latest price. */
static void print_price(struct arena *arena, const era_list *eras, size_t last, const char *key,
                        bool by_type, struct buffer *sql)
{
    const json_t *general = NULL;

    buffer_add_text(sql, "CASE WHEN false THEN NULL::DOUBLE");
    for (size_t i = last + 1; i--;) {
        json_t *types = by_type ? json_object_get(eras->items[i].prices, "gpu_types") : NULL,
               *price;
        const char *type;

        general = general ? general : json_object_get(eras->items[i].prices, key);
        json_object_foreach (types, type, price) {
            /* A macro's text is read line by line. */
            char *name = g_strdelimit(arena_strdup(arena, type), "\n", ' ');

            buffer_printf(sql, " WHEN lower(type) = lower(%s) THEN %.17e",
                          database_literal(arena, name), json_number_value(price));
        }
    }
    if (general)
        buffer_printf(sql, " ELSE %.17e", json_number_value(general));
    buffer_add_text(sql, " END");
}

static const char *time_sql(struct arena *arena, int64_t time)
{
    return known(time) ? arena_printf(arena, "make_timestamp(%" PRId64 "000000)", time)
                       : "NULL::TIMESTAMP";
}

/* Defines the mean price of KEY between two times. */
static void print_macro(struct arena *arena, const era_list *eras, const char *signature,
                        const char *key, bool by_type, struct buffer *sql)
{
    buffer_printf(sql, "CREATE OR REPLACE MACRO %s AS 0", signature);
    for (size_t i = 0; i < eras->count; i++) {
        if (eras->count > 1)
            buffer_printf(
                sql, " + weighed_price(era_share(since, until, %s, %s), ",
                time_sql(arena, eras->items[i].since),
                time_sql(arena, i + 1 < eras->count ? eras->items[i + 1].since : UNKNOWN));
        else
            buffer_add_text(sql, " + (");
        print_price(arena, eras, i, key, by_type, sql);
        buffer_add_char(sql, ')');
    }
    buffer_add_text(sql, "\n;\n");
}

int prices_define(struct history *history, struct error *err)
{
    struct arena *arena = history->database->arena;
    struct prices *prices = ARENA_NEW(arena, struct prices);
    struct buffer sql = {0};
    era_list eras = {0};

    if (read_eras(arena, history->config, &eras, err) < 0)
        return -1;
    history->prices = prices;
    prices->currency = config_text(history->config, "prices.currency", NULL);
    prices->any = json_object_size(eras.items[0].prices) > (prices->currency != NULL);
    print_macro(arena, &eras, "cpu_price(since, until)", "cpu_hour", false, &sql);
    print_macro(arena, &eras, "gpu_price(type, since, until)", "gpu_hour", true, &sql);
    print_macro(arena, &eras, "kwh_price(since, until)", "kwh", false, &sql);
    definitions_add_text(history->definitions, buffer_finish(&sql, arena));
    definitions_add(history->definitions, prices->any ? "query/prices.sql" : "query/no_prices.sql");
    return 0;
}

const char *price_format(struct arena *arena, const struct prices *prices, double cost)
{
    return arena_printf(arena, "%s%s%s", real_format(arena, cost, 2), prices->currency ? " " : "",
                        prices->currency ? prices->currency : "");
}
