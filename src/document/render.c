#include "document/render.h"

#include "base/text.h"

#include <string.h>

const struct renderer *const renderers[] = {
    &terminal_renderer, &csv_renderer,  &tsv_renderer, &json_renderer,
    &markdown_renderer, &html_renderer, &svg_renderer, NULL,
};

const struct renderer *renderer_named(const char *name)
{
    const struct renderer *const *renderer = renderers;

    while (*renderer && !text_equal((*renderer)->name, name))
        renderer++;
    return *renderer;
}

const struct renderer *renderer_for_file(const char *path)
{
    const struct renderer *const *renderer = renderers;
    const char *dot = strrchr(path, '.');

    while (*renderer && !(dot && text_in_list((*renderer)->endings, dot + 1)))
        renderer++;
    return *renderer;
}
