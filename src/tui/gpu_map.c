/* Every node as its name and a bar, with a mark for each GPU. */
#include "base/text.h"
#include "base/utf8.h"
#include "tui/board.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_NAME = 24, WIDEST_BAR = 16, CPU_BAR = 8, GAP = 2 };

enum mark {
    MARK_OWN,
    MARK_HELD,
    MARK_IDLE,
    MARK_FREE,
    MARK_STRANDED,
    MARK_OUT,
    MARK_UNKNOWN,
    MARK_COUNT
};

/* They differ in shape, not only in colour. */
static const struct {
    const char *glyph, *ascii, *meaning;
    enum style style;
} marks[MARK_COUNT] = {
    {"◆", "@", "yours", STYLE_OWN},        {"■", "#", "held", STYLE_BUSY},
    {"○", "o", "idle", STYLE_WARNING},     {"□", ".", "free", STYLE_GOOD},
    {"~", "~", "stranded", STYLE_WARNING}, {"x", "x", "out of service", STYLE_BAD},
    {"?", "?", NULL, STYLE_DIM},
};

struct idle_count {
    int64_t all, own;
};

static int put_mark(int line, int column, enum mark mark)
{
    return screen_put(line, column, marks[mark].style,
                      screen_is_ascii() ? marks[mark].ascii : marks[mark].glyph);
}

static bool mentions(const char *text, const char *search)
{
    return text && strcasestr(text, search);
}

static bool is_found(const struct node *node, const char *search)
{
    VECTOR_EACH (entry, node->gpu_types) {
        if (mentions(entry->type, search))
            return true;
    }
    VECTOR_EACH (job, node->jobs) {
        if (mentions((*job)->user, search) || mentions((*job)->id, search))
            return true;
    }
    return mentions(node->name, search) || mentions(node->state, search);
}

/* A cluster without GPUs shows its CPUs instead. */
void gpu_map_load(struct gpu_map *map, const struct snapshot *snapshot, const struct table *use,
                  const struct filter *filter, const char *search)
{
    const struct filter hardware = {.partition = filter->partition, .gpu_type = filter->gpu_type};
    bool has_gpus = false;
    node_list all;

    arena_destroy(map->arena);
    *map = (struct gpu_map){arena_create(), .bar_width = 1, .cursor = map->cursor};
    for (size_t row = 0; use && row < table_rows(use); row++) {
        struct idle_count *idle = ARENA_NEW(map->arena, struct idle_count);

        *idle = (struct idle_count){table_integer(use, row, "idle_gpus"),
                                    table_integer(use, row, "own_idle_gpus")};
        *map_place(map->arena, &map->idle_by_node, table_text(use, row, "name")) = idle;
    }
    all = filter_nodes(map->arena, &hardware, snapshot);
    VECTOR_EACH (node, all)
        has_gpus |= (*node)->gpus > 0;
    VECTOR_EACH (item, all) {
        const struct node *node = *item;

        if ((has_gpus && node->gpus <= 0) || (*search && !is_found(node, search)))
            continue;
        *VECTOR_PUSH(map->arena, map->nodes) = node;
        map->name_width = MAX(map->name_width, (int)MIN(strlen(node->name), WIDEST_NAME));
        map->bar_width = MAX(map->bar_width, has_gpus ? (int)MIN(node->gpus, WIDEST_BAR) : CPU_BAR);
    }
}

static int cell_width(const struct gpu_map *map)
{
    return map->name_width + 1 + map->bar_width + GAP;
}

static size_t per_line(const struct gpu_map *map)
{
    return (size_t)MAX((screen_width() + GAP) / cell_width(map), 1);
}

int gpu_map_lines(const struct gpu_map *map)
{
    return (int)((map->nodes.count + per_line(map) - 1) / per_line(map));
}

/* How many of the node's GPUs, or CPUs if it has none, get each mark. Returns their number. */
static int64_t count_marks(const struct gpu_map *map, const struct node *node, const char *caller,
                           int64_t counts[MARK_COUNT])
{
    const struct idle_count *idle = map_get(&map->idle_by_node, node->name);
    bool gpus = node->gpus > 0;
    int64_t total = gpus ? node->gpus : MAX(node->cpus, 1);
    int64_t held = MIN(gpus ? node->gpus_held : node->cpus_held, total), own = 0;

    if (!known(held)) {
        counts[node->out_of_service ? MARK_OUT : MARK_UNKNOWN] = total;
        return total;
    }
    VECTOR_EACH (job, node->jobs) {
        if (caller && text_equal((*job)->user, caller))
            own +=
                known_or(gpus ? (*job)->gpus : (*job)->cpus, 0) / (int64_t)(*job)->node_names.count;
    }
    counts[MARK_IDLE] = idle ? MIN(idle->all, held) : 0;
    counts[MARK_OWN] = MIN(MAX(own - (idle ? idle->own : 0), 0), held - counts[MARK_IDLE]);
    counts[MARK_HELD] = held - counts[MARK_OWN] - counts[MARK_IDLE];
    counts[MARK_FREE] = gpus ? known_or(node->gpus_usable, 0) : node->obstacle ? 0 : total - held;
    counts[node->out_of_service ? MARK_OUT : MARK_STRANDED] = total - held - counts[MARK_FREE];
    return total;
}

/* With more GPUs than the bar has room for, a mark stands for several. */
static void draw_bar(const struct gpu_map *map, const struct node *node, int line, int column,
                     const char *caller)
{
    int64_t counts[MARK_COUNT] = {0}, total = count_marks(map, node, caller, counts), so_far = 0;
    int64_t width = node->gpus > 0 ? MIN(total, map->bar_width) : map->bar_width;
    int drawn = 0;

    for (int mark = 0; mark < MARK_COUNT; mark++) {
        so_far += counts[mark];
        for (; drawn * total < so_far * width; drawn++)
            put_mark(line, column + drawn, (enum mark)mark);
    }
}

void gpu_map_draw(struct gpu_map *map, struct band band, bool focused, const char *caller)
{
    struct arena *scratch = arena_create();
    size_t across = per_line(map);

    cursor_fit(&map->cursor, map->nodes.count, across, band.height);
    for (size_t i = map->cursor.first; i < map->nodes.count; i++) {
        const struct node *node = map->nodes.items[i];
        int line = (int)((i - map->cursor.first) / across);
        int column = (int)(i % across) * cell_width(map);

        if (line >= band.height)
            break;
        screen_put(band.top + line, column,
                   focused && i == map->cursor.at ? STYLE_SELECTED : STYLE_PLAIN,
                   utf8_shorten(scratch, utf8_clean(scratch, node->name), (size_t)map->name_width,
                                screen_is_ascii()));
        draw_bar(map, node, band.top + line, column + map->name_width + 1, caller);
    }
    arena_destroy(scratch);
}

void gpu_map_draw_legend(const struct gpu_map *map, int line, int column)
{
    for (int mark = 0; mark < MARK_COUNT && marks[mark].meaning; mark++) {
        if (mark == MARK_IDLE && !map->idle_by_node.count) /* nothing is measured */
            continue;
        column = put_mark(line, column + GAP, (enum mark)mark);
        column = screen_put(line, column + 1, STYLE_DIM, marks[mark].meaning);
    }
}
