#include "measure/ear/architecture.h"

#include "base/csv.h"
#include "base/json.h"
#include "base/text.h"
#include "model/hostlist.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { BYTES_A_TRANSFER = 8 };

const struct config_key architecture_config_keys[] = {
    {"architectures.*.name", CONFIG_TEXT, "a kind of node, for the roofline of 'muster plot'"},
    {"architectures.*.hosts", CONFIG_TEXT, "its nodes, such as 'cn[001-120]' or 'cn*'"},
    {"architectures.*.cores", CONFIG_NUMBER, "cores of a whole node"},
    {"architectures.*.ghz", CONFIG_NUMBER, "their frequency"},
    {"architectures.*.flops_per_cycle", CONFIG_NUMBER, "of one core, in double precision"},
    {"architectures.*.mem_channels", CONFIG_NUMBER, "memory channels of a whole node"},
    {"architectures.*.mem_mts", CONFIG_NUMBER, "their rate in MT/s, such as 3200"},
    {"architectures.*.power_w", CONFIG_NUMBER, "the CPUs' rated power; optional"},
    {0},
};

/* The host names are those of SURF's Snellius. */
static const struct architecture built_in[] = {
    {"AMD Rome 7H12 (2x)", "tcn[1-525]", 128, 2.6, 16, 16, 3200, 560, FROM_BUILT_IN},
    {"AMD Genoa 9654 (2x)", "tcn[526-2999]", 192, 2.4, 16, 24, 4800, 720, FROM_BUILT_IN},
    {"Intel Xeon Platinum 8360Y (2x)", "gcn[1-72]", 72, 2.4, 32, 16, 3200, 500, FROM_BUILT_IN},
    {"AMD EPYC 9334 32-Core Processor (2x)", "gcn[73-999]", 64, 2.7, 16, 24, 4800, 420,
     FROM_BUILT_IN},
};

static const struct figure {
    const char *key, *heading; /* in the configuration, and in eacctview's file */
    size_t offset;
    double least, most; /* catch a figure in another unit */
    bool optional;
} figures[] = {
    {"cores", "NCORES", offsetof(struct architecture, cores), 1, 1e5},
    {"ghz", "CPU_FREQ_GHZ", offsetof(struct architecture, ghz), 0.1, 20},
    {"flops_per_cycle", "NDPS", offsetof(struct architecture, flops_per_cycle), 1, 1e4},
    {"mem_channels", "N_MEM_CHANNELS", offsetof(struct architecture, mem_channels), 1, 1e4},
    {"mem_mts", "MEM_FREQ_MHZ", offsetof(struct architecture, mem_mts), 100, 1e5},
    {"power_w", "MAX_POWER_W", offsetof(struct architecture, power_w), 1, 1e5, true},
};

double architecture_peak_gflops(const struct architecture *architecture)
{
    return architecture->cores * architecture->ghz * architecture->flops_per_cycle;
}

double architecture_mem_gbs(const struct architecture *architecture)
{
    return BYTES_A_TRANSFER * architecture->mem_mts * architecture->mem_channels / 1000;
}

static bool set_figure(struct architecture *architecture, const struct figure *figure, double value)
{
    memcpy((char *)architecture + figure->offset, &value, sizeof(value));
    return (value >= figure->least && value <= figure->most) || (figure->optional && isnan(value));
}

static int add(struct arena *arena, architecture_list *list, struct architecture architecture,
               struct error *err)
{
    struct architecture *kept = NULL;

    VECTOR_EACH (earlier, *list) {
        if (strcasecmp(earlier->name, architecture.name) == 0)
            kept = earlier;
    }
    if (!kept)
        *(kept = VECTOR_PUSH(arena, *list)) = architecture;
    else if (kept->hosts)
        return 0;
    kept->hosts = architecture.hosts;
    kept->hosts_are_built_in = architecture.origin == FROM_BUILT_IN;
    return hostlist_expand(arena, kept->hosts, &kept->patterns, err);
}

/* "3,200" and "1.024" may have either kind of mark. No node has under ten cores and a fraction, or
 * so few watts or transfers. */
static int figure_parse(const struct figure *figure, const char *text, char delimiter,
                        double *value)
{
    int64_t whole;

    if (csv_number_parse(text, delimiter, value) < 0)
        return -1;
    if (figure->most >= 1e5 && *value < fmax(figure->least, 10) &&
        csv_whole_parse(text, &whole) == 0)
        *value = (double)whole;
    return 0;
}

static bool is_totals_row(const struct csv *csv)
{
    VECTOR_EACH (field, csv->fields) {
        if (**field)
            return csv_is_total_label(*field);
    }
    return false;
}

static int read_row(struct arena *arena, const struct csv *csv, architecture_list *list,
                    struct error *err)
{
    struct architecture row = {arena_strdup(arena, csv_field(csv, csv_column(csv, "NAME"))),
                               arena_strdup(arena, csv_field(csv, csv_column(csv, "HOSTS"))),
                               .origin = FROM_ARCH_FILE};

    if (csv->fault || !row.name)
        return error_set(err, "%s", csv->fault ? csv->fault : "NAME is missing");
    for (const struct figure *figure = figures; figure < figures + ARRAY_LEN(figures); figure++) {
        const char *text = csv_field(csv, csv_column(csv, figure->heading));
        double value = NAN;

        if ((text && figure_parse(figure, text, csv->delimiter, &value) < 0) ||
            !set_figure(&row, figure, value))
            return error_set(err, "%s must be from %g to %g, not '%s'", figure->heading,
                             figure->least, figure->most, text ? text : "");
    }
    return add(arena, list, row, err);
}

static int read_rows(struct arena *arena, struct input *input, architecture_list *list,
                     struct error *err)
{
    struct csv *csv;
    int got = csv_open(arena, input, "NCORES", &csv, err);

    if (got == 0)
        return error_set(err, "it has no header NAME;NCORES;CPU_FREQ_GHZ;NDPS;N_MEM_CHANNELS;"
                              "MEM_FREQ_MHZ");
    while (got > 0 && (got = csv_next(csv, err)) > 0) {
        if (!is_totals_row(csv) && read_row(arena, csv, list, err) < 0)
            return error_prefix(err, "line %" PRId64, csv->line);
    }
    return got < 0 || list->count ? got : error_set(err, "it lists no architecture");
}

static int read_entry(struct arena *arena, const char *key, const json_t *entry,
                      architecture_list *list, struct error *err)
{
    const char *name = json_text_at(entry, "name");
    struct architecture row = {name ? name : key, json_text_at(entry, "hosts"),
                               .origin = FROM_CONFIGURATION};

    if (!row.name)
        return error_set(err, "an item has no name");
    for (const struct figure *figure = figures; figure < figures + ARRAY_LEN(figures); figure++) {
        const json_t *value = json_object_get(entry, figure->key);

        if (!set_figure(&row, figure, json_is_number(value) ? json_number_value(value) : NAN))
            return error_set(err, "'%s' needs %s, from %g to %g", row.name, figure->key,
                             figure->least, figure->most);
    }
    return add(arena, list, row, err);
}

/* A sequence of items with names, or a mapping from names. */
static int read_configured(struct arena *arena, json_t *entries, architecture_list *list,
                           struct error *err)
{
    const char *key;
    json_t *entry;
    size_t index;

    json_array_foreach (entries, index, entry) {
        if (read_entry(arena, NULL, entry, list, err) < 0)
            return -1;
    }
    json_object_foreach (entries, key, entry) {
        if (read_entry(arena, key, entry, list, err) < 0)
            return -1;
    }
    return 0;
}

int architectures_load(struct arena *arena, const struct config *config, const char *file,
                       architecture_list *list, struct error *err)
{
    struct input *input;

    *list = (architecture_list){0};
    if (file && input_open_within(arena, file, MIB, &input, err) < 0)
        return -1;
    if (file && read_rows(arena, input, list, err) < 0)
        return error_prefix(err, "%s", file);
    if (read_configured(arena, config_get(config, "architectures"), list, err) < 0)
        return error_prefix(err, "%s: architectures", config->path);
    for (size_t i = 0; i < ARRAY_LEN(built_in); i++) {
        if (add(arena, list, built_in[i], err) < 0)
            return -1;
    }
    return 0;
}

int architecture_named(struct arena *arena, const architecture_list *list, const char *name,
                       const struct architecture **found, struct error *err)
{
    text_list all = {0}, alike = {0};

    VECTOR_EACH (architecture, *list) {
        *VECTOR_PUSH(arena, all) = architecture->name;
        if (!strcasestr(architecture->name, name))
            continue;
        *found = architecture;
        if (strcasecmp(architecture->name, name) == 0)
            return 0;
        *VECTOR_PUSH(arena, alike) = architecture->name;
    }
    if (alike.count > 1)
        return error_usage(err, "--arch '%s' could be any of %s", name,
                           text_join(arena, &alike, ", "));
    return alike.count ? 0
                       : error_usage(err, "there is no architecture '%s' among %s", name,
                                     text_join(arena, &all, ", "));
}

static bool has_host(const struct architecture *architecture, const char *host)
{
    size_t short_length = strcspn(host, ".");

    VECTOR_EACH (pattern, architecture->patterns) {
        if ((strncmp(*pattern, host, short_length) == 0 && !(*pattern)[short_length]) ||
            fnmatch(*pattern, host, 0) == 0)
            return true;
    }
    return false;
}

const struct architecture *architecture_of_host(const architecture_list *list, const char *host)
{
    const struct architecture *assumed = NULL;
    size_t from_file = 0;

    VECTOR_EACH (architecture, *list) {
        from_file += architecture->origin == FROM_ARCH_FILE;
        if (!has_host(architecture, host))
            continue;
        if (!architecture->hosts_are_built_in)
            return architecture;
        assumed = architecture;
    }
    /* Whoever names a file with one machine in it means that one. */
    return from_file == 1 && !list->items->hosts ? list->items : assumed;
}
