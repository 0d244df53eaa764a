/* Anonymizing the text of Spur's commands. */
#include "schedulers/slurm/anonymize.h"

#include "base/text.h"
#include "schedulers/slurm/values.h"
#include "schedulers/spur/accounts_table.h"
#include "schedulers/spur/live.h"

/* Spur's squeue and sinfo. What follows the fields of the comma list NAMES gives way to ENDING. */
static void rewrite_rows(struct rewrite *rewrite, const char *names, const char *ending)
{
    text_list fields = text_split(rewrite->arena, names, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count + 1);

    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        if (spur_cut_row(line, values, fields.count + 1) >= fields.count)
            rewrite_put_row(rewrite, &fields, (const char *const *)values, '|', ending);
    }
}

/* Pseudonyms would upset an aligned table, so it gets pipes. */
static void rewrite_table(struct rewrite *rewrite)
{
    struct accounts_table table;
    struct error ignored;

    if (accounts_table_read(rewrite->arena, rewrite->text, &table, &ignored) < 0 ||
        !text_in_list("Name,Account,User", table.headings.items[0])) {
        rewrite_put_damage(rewrite);
        return;
    }
    buffer_printf(&rewrite->out, "%s\n", text_join(rewrite->arena, &table.headings, "|"));
    VECTOR_EACH (row, table.rows)
        rewrite_put_row(rewrite, &table.headings, *row, '|', "\n");
}

static void rewrite_output(struct rewrite *rewrite)
{
    const char *label = rewrite->call->label;

    if (text_in_list("version,old-version", label))
        buffer_add_text(&rewrite->out, rewrite->text);
    else if (text_equal(label, "partitions"))
        rewrite_put_field(rewrite, "Partitions", rewrite->text);
    else if (text_in_list("qos,accounts,users", label))
        rewrite_table(rewrite);
    else if (text_equal(label, "node-rows"))
        rewrite_rows(rewrite, "NodeName,Partition,State,CPUTot,Memory,Gres", "\n");
    else if (text_equal(label, "job-rows"))
        rewrite_rows(rewrite,
                     "JobID,Partition,Account,User,State,NumNodes,QOS,GRES,NodeList,RunTime,"
                     "TimeLimit,SubmitTime,StartTime,Reservation",
                     "||\n");
    else
        slurm_rewrite_show(rewrite);
}

const struct anonymizer spur_anonymizer = {rewrite_output, slurm_field_rules, "normal,ALL",
                                           slurm_text};
