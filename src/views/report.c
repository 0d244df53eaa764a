#include "views/report.h"

int report_open(struct request *request, struct document *doc, int64_t default_days,
                struct history **history, struct error *err)
{
    const char *span, *filters;
    struct window window;
    struct filter filter;

    if (request_window(request, default_days, &window, err) < 0 ||
        request_filter(request, doc, &filter, err) < 0 ||
        request_history_of(request, doc, window, &filter, history, err) < 0)
        return -1;
    span = window_describe(request->arena, &(*history)->window);
    filters = filter_describe(request->arena, &filter);
    document_fact(doc, "Window", span);
    document_text(doc, "%s, %s%s%s.", doc->title, span, filters ? "; " : "",
                  filters ? filters : "");
    return 0;
}
