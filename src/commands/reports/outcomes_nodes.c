#include "commands/reports/outcomes_nodes.h"

#include "commands/reports/table_chart.h"

#include <math.h>

enum { PREVIEW_ROWS = 15, MOST_NAMED = 5, CHARTED_NODES = 5 };

static const struct column columns[] = {
    {"node", COLUMN_TEXT, 0, "the node, the most suspect first"},
    {"runs", COLUMN_COUNT, 0, "runs that ended on it, and were not cancelled or preempted"},
    {"failed", COLUMN_COUNT, 0, "those that ended as FAILED, NODE_FAIL or BOOT_FAIL"},
    {"failed_pct", COLUMN_PERCENT, 0, "their share"},
    {"elsewhere_pct", COLUMN_PERCENT, 0,
     "the share that the same users' runs on other nodes suggest"},
    {"failed_users", COLUMN_COUNT, COLUMN_MINOR, "users whose runs failed on it"},
    {"score", COLUMN_NUMBER, 0, "standard deviations by which it has more failures than that"},
    {"suspect", COLUMN_BOOLEAN, 0, "whether that is too many for chance, and hits several users"},
    {"node_failures", COLUMN_COUNT, COLUMN_OPTIONAL | COLUMN_MINOR,
     "runs that ended as NODE_FAIL or BOOT_FAIL"},
    {"failed_gpu_hours", COLUMN_NUMBER, COLUMN_OPTIONAL | COLUMN_MINOR,
     "its GPU hours in failed runs"},
    {"cluster", COLUMN_TEXT, COLUMN_DETAIL, "its cluster"},
};

static void name_suspects(struct document *doc, const struct table *nodes)
{
    struct arena *arena = doc->arena;
    size_t row = 0;

    for (; row < table_rows(nodes) && row < MOST_NAMED && table_integer(nodes, row, "suspect") == 1;
         row++)
        document_bullet(doc,
                        "Jobs keep failing on %s: %s of %s (%.0f%%), of %s, where %.0f%% of the "
                        "same users' runs fail elsewhere.",
                        table_text(nodes, row, "node"),
                        count_format(arena, table_integer(nodes, row, "failed")),
                        count_of(arena, table_integer(nodes, row, "runs"), "run"),
                        table_real(nodes, row, "failed_pct"),
                        count_of(arena, table_integer(nodes, row, "failed_users"), "user"),
                        table_real(nodes, row, "elsewhere_pct"));
    if (!row && table_rows(nodes))
        document_text(doc,
                      isnan(table_real(nodes, 0, "score"))
                          ? "No user ran on more than one node, so the nodes cannot be compared."
                          : "No node stands out from the same users' runs elsewhere.");
}

int outcomes_add_nodes(struct document *doc, struct history *history, struct error *err)
{
    struct table *nodes = REPORT_TABLE(doc->arena, "nodes", columns);

    if (history_fill(history, "commands/reports/outcomes_nodes.sql", NULL, nodes, err) < 0)
        return -1;
    name_suspects(doc, nodes);
    document_add_table(doc, nodes);
    nodes->preview_rows = PREVIEW_ROWS;
    nodes->when_empty = "No run with recorded nodes ended in this window.";
    if (history->coverage->clusters.count > 1)
        nodes->columns[table_column(nodes, "cluster")].flags = 0;
    if (table_rows(nodes) && table_integer(nodes, 0, "suspect") == 1)
        report_chart(
            doc, nodes,
            &(struct table_chart){"nodes", "Failed runs", CHART_BAR, "node", "failed", "%",
                                  CHART_COLUMNS({"failed_pct", "on this node"},
                                                {"elsewhere_pct", "the same users elsewhere"}),
                                  CHARTED_NODES});
    return 0;
}
