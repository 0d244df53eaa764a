#include "schedulers/anonymize.h"

#include "base/buffer.h"
#include "base/text.h"
#include "schedulers/pseudonyms.h"
#include "schedulers/slurm/records.h"
#include "schedulers/spur/accounts_table.h"
#include "schedulers/spur/live.h"

#include <string.h>

/* One output on its way from TEXT, a copy that may be cut up, to OUT. */
struct rewrite {
    struct arena *arena;
    struct pseudonyms *pseudonyms;
    const struct capture_call *call;
    char *text;
    struct buffer out;
};

static void put_field(struct rewrite *rewrite, const char *field, const char *value)
{
    enum field_kind kind = field_kind_of(rewrite->call->label, field);

    buffer_add_text(&rewrite->out, pseudonym_of(rewrite->pseudonyms, kind, value ? value : ""));
}

static void put_row(struct rewrite *rewrite, const text_list *fields, const char *const *values,
                    char separator, const char *ending)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (i)
            buffer_add_char(&rewrite->out, separator);
        put_field(rewrite, fields->items[i], values[i]);
    }
    buffer_add_text(&rewrite->out, ending);
}

/* A replay fails here, as the view did. */
static void put_damage(struct rewrite *rewrite)
{
    buffer_add_text(&rewrite->out, "damaged text withheld");
}

/* squeue and sinfo, under a FORMAT such as "JobID:\x1f,Name:\x1e". */
static void rewrite_records(struct rewrite *rewrite, const char *format)
{
    text_list fields = text_split(rewrite->arena, format, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count);
    struct records records = {
        "", fields.items, fields.count, rewrite->text, rewrite->text + rewrite->call->length, 0};
    struct error ignored;
    int more;

    VECTOR_EACH (field, fields)
        *field = arena_strndup(rewrite->arena, *field, strcspn(*field, ":"));
    while ((more = records_next(&records, values, &ignored)) > 0)
        put_row(rewrite, &fields, (const char *const *)values, SLURM_FIELD_END,
                (const char[]){SLURM_RECORD_END, '\n', '\0'});
    if (more < 0)
        put_damage(rewrite);
}

/* sacctmgr -nP, with the comma list NAMES as its format. */
static void rewrite_piped(struct rewrite *rewrite, const char *names)
{
    text_list fields = text_split(rewrite->arena, names, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count);

    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        if (!*line)
            continue;
        if (!rewrite->text || text_cut(line, '|', values, fields.count) != fields.count)
            put_damage(rewrite);
        else
            put_row(rewrite, &fields, (const char *const *)values, '|', "\n");
    }
}

/* Spur's squeue and sinfo. What follows the fields of the comma list NAMES gives way to ENDING. */
static void rewrite_rows(struct rewrite *rewrite, const char *names, const char *ending)
{
    text_list fields = text_split(rewrite->arena, names, ',');
    char **values = ARENA_ARRAY(rewrite->arena, char *, fields.count + 1);

    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        if (spur_cut_row(line, values, fields.count + 1) >= fields.count)
            put_row(rewrite, &fields, (const char *const *)values, '|', ending);
    }
}

/* Pseudonyms would upset an aligned table, so it gets pipes. */
static void rewrite_table(struct rewrite *rewrite)
{
    struct accounts_table table;
    struct error ignored;

    if (accounts_table_read(rewrite->arena, rewrite->text, &table, &ignored) < 0 ||
        !text_in_list("Name,Account,User", table.headings.items[0])) {
        put_damage(rewrite);
        return;
    }
    buffer_printf(&rewrite->out, "%s\n", text_join(rewrite->arena, &table.headings, "|"));
    VECTOR_EACH (row, table.rows)
        put_row(rewrite, &table.headings, *row, '|', "\n");
}

static void rewrite_settings(struct rewrite *rewrite)
{
    for (char *line; (line = strsep(&rewrite->text, "\n"));) {
        char *value = line, *key = text_trim(strsep(&value, "="));

        if (!value || field_kind_of(rewrite->call->label, key) == FIELD_SECRET)
            continue;
        buffer_printf(&rewrite->out, "%s = ", key);
        put_field(rewrite, key, text_trim(value));
        buffer_add_char(&rewrite->out, '\n');
    }
}

/* Free text takes the rest of its line, and a job's reason all up to the next key. */
static size_t value_length(const char *key, enum field_kind kind, const char *value)
{
    const char *end = text_equal(key, "Reason") ? strstr(value, " Dependency=") : NULL;

    if (kind == FIELD_TEXT || kind == FIELD_JOB_NAME || (text_equal(key, "Reason") && !end))
        return strlen(value);
    return end ? (size_t)(end - value) : strcspn(value, " ");
}

static void rewrite_pairs(struct rewrite *rewrite, const char *line)
{
    const char *gap = arena_strndup(rewrite->arena, line, strspn(line, " "));
    size_t before = rewrite->out.length;

    for (const char *at = line; *(at += strspn(at, " "));) {
        const char *key = arena_strndup(rewrite->arena, at, strcspn(at, "= "));
        enum field_kind kind = field_kind_of(rewrite->call->label, key);
        size_t length;

        at += strlen(key);
        if (*at != '=')
            continue;
        length = value_length(key, kind, ++at);
        if (kind != FIELD_SECRET) {
            buffer_printf(&rewrite->out, "%s%s=", gap, key);
            put_field(rewrite, key, arena_strndup(rewrite->arena, at, length));
            gap = " ";
        }
        at += length;
    }
    if (rewrite->out.length > before)
        buffer_add_char(&rewrite->out, '\n');
}

/* scontrol show. A line that neither starts a record nor is indented is a part of free text. */
static void rewrite_show(struct rewrite *rewrite)
{
    static const char first_keys[] = "JobId,NodeName,PartitionName,ReservationName,QOS,Account";

    for (char *line; (line = strsep(&rewrite->text, "\n")) && (rewrite->text || *line);) {
        if (!*line || text_in_list("QOS Records,Association Records", line))
            buffer_printf(&rewrite->out, "%s\n", line);
        else if (text_starts(line, "   ") ||
                 text_in_list(first_keys, arena_strndup(rewrite->arena, line, strcspn(line, "="))))
            rewrite_pairs(rewrite, line);
    }
}

/* Works on the text, since HTCondor prints several arrays and an answer may be cut off. */
static void rewrite_json(struct rewrite *rewrite)
{
    const char *key = "";

    for (const char *at = rewrite->text; *at;) {
        const char *start = at, *word;

        if (*at == '"') {
            for (at++; *at && *at != '"'; at += 1 + (*at == '\\' && at[1]))
                continue;
            word = arena_strndup(rewrite->arena, start + 1, (size_t)(at - start - 1));
            at += *at != '\0';
            buffer_add_char(&rewrite->out, '"');
            if (at[strspn(at, " ")] == ':')
                buffer_add_text(&rewrite->out, key = word);
            else
                put_field(rewrite, key, word);
            buffer_add_char(&rewrite->out, '"');
        } else if (strchr("{}[],: \n", *at)) {
            buffer_add_char(&rewrite->out, *at++);
        } else {
            at += strcspn(at, "{}[],: \n\"");
            word = arena_strndup(rewrite->arena, start, (size_t)(at - start));
            if (text_in_list("userId,agentUid,agentGid", key))
                buffer_add_text(&rewrite->out, "0");
            else if (text_in_list("true,false,null", word) ||
                     !word[strspn(word, "0123456789+-.eE")])
                buffer_add_text(&rewrite->out, word);
            else
                buffer_add_text(&rewrite->out, "withheld");
        }
    }
}

static void rewrite_slurm(struct rewrite *rewrite)
{
    const char *const *last = rewrite->call->argv;

    while (last[1])
        last++;
    if (strchr(*last, SLURM_RECORD_END))
        rewrite_records(rewrite, *last);
    else if (text_starts(*last, "format="))
        rewrite_piped(rewrite, text_after(*last, "format="));
    else if (text_equal(*last, "config"))
        rewrite_settings(rewrite);
    else
        rewrite_show(rewrite);
}

static void rewrite_spur(struct rewrite *rewrite)
{
    const char *label = rewrite->call->label;

    if (text_in_list("version,old-version", label))
        buffer_add_text(&rewrite->out, rewrite->text);
    else if (text_equal(label, "partitions"))
        put_field(rewrite, "Partitions", rewrite->text);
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
        rewrite_show(rewrite);
}

static struct capture_call rewrite_call(struct pseudonyms *pseudonyms, const char *scheduler,
                                        const struct capture_call *call)
{
    struct arena *arena = pseudonyms->arena;
    struct rewrite rewrite = {
        arena, pseudonyms, call,
        memcpy(arena_alloc(arena, call->length + 1), call->output, call->length)};
    struct capture_call result = *call;

    if (call->failure)
        result.failure = pseudonym_of(pseudonyms, FIELD_MIXED, call->failure);
    if (text_equal(scheduler, "slurm"))
        rewrite_slurm(&rewrite);
    else if (text_equal(scheduler, "spur"))
        rewrite_spur(&rewrite);
    else
        rewrite_json(&rewrite);
    result.command = pseudonym_of(pseudonyms, FIELD_MIXED, call->command);
    result.errors = pseudonym_of(pseudonyms, FIELD_MIXED, call->errors);
    result.length = rewrite.out.length;
    result.output = buffer_finish(&rewrite.out, arena);
    return result;
}

void capture_anonymize(struct arena *arena, struct capture *capture)
{
    struct pseudonyms pseudonyms = {.arena = arena};

    if (capture->caller)
        capture->caller = pseudonym_of(&pseudonyms, FIELD_USER, capture->caller);
    /* The first round only learns the names, so that the second knows them wherever they stand. */
    VECTOR_EACH (call, capture->calls)
        rewrite_call(&pseudonyms, capture->scheduler, call);
    VECTOR_EACH (call, capture->calls)
        *call = rewrite_call(&pseudonyms, capture->scheduler, call);
    capture->anonymized = true;
}
