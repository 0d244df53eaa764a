#include "document/render.h"

#include "base/text.h"

#include <ctype.h>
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

enum { ENDING_BYTES = 16 };

/* In either case. ENDINGS is a comma list. */
static bool has_ending(const char *path, const char *endings)
{
    const char *dot = strrchr(path, '.');
    char ending[ENDING_BYTES] = "";

    for (size_t i = 0; dot && dot[i + 1] && i + 1 < sizeof(ending); i++)
        ending[i] = (char)tolower((unsigned char)dot[i + 1]);
    return *ending && text_in_list(endings, ending);
}

const struct renderer *renderer_for_file(const char *path)
{
    const struct renderer *const *renderer = renderers;

    while (*renderer && !has_ending(path, (*renderer)->endings))
        renderer++;
    return *renderer;
}

int renderer_check_ending(const char *path, struct error *err)
{
    static const struct {
        const char *endings, *advice;
    } unwritten[] = {
        {"png,jpg,jpeg,gif,webp,tif,tiff,bmp,eps", "charts are written as .svg or .html"},
        {"pdf,ps,doc,docx,odt,pptx,tex", "write .html, which a browser prints as PDF, or .md"},
        {"xls,xlsx,ods", "a spreadsheet opens .csv"},
        {"parquet,duckdb,jsonl", "'muster export' writes jobs that way; here, try .csv or .json"},
        {"xml,yaml,yml,db,sqlite,gz,zst,zip", "try .csv or .json"},
    };

    for (size_t i = 0; i < ARRAY_LEN(unwritten); i++) {
        if (has_ending(path, unwritten[i].endings))
            return error_usage(err, "cannot write a %s file; %s", strrchr(path, '.'),
                               unwritten[i].advice);
    }
    return 0;
}

int render_to_text(struct arena *arena, const struct renderer *renderer, const struct document *doc,
                   const struct render_options *options, char **text, struct error *err)
{
    size_t length;
    FILE *out = open_memstream(text, &length);
    int rc;

    if (!out)
        return error_system(err, "cannot hold the answer");
    rc = renderer->render(doc, options, out, err);
    if (fclose(out) != 0 && rc == 0)
        rc = error_system(err, "cannot hold the answer");
    arena_adopt(arena, *text);
    return rc;
}
