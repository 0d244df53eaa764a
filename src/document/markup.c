#include "document/markup.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

static const char *entity_for(uint32_t code)
{
    switch (code) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    case 0xFFFE: /* XML allows neither */
    case 0xFFFF:
        return "&#xFFFD;";
    default:
        return NULL;
    }
}

void markup_add_text(struct arena *arena, struct buffer *out, const char *text)
{
    for (text = utf8_clean(arena, text); text && *text;) {
        const char *start = text, *entity = entity_for(utf8_next(&text));

        if (entity)
            buffer_add_text(out, entity);
        else
            buffer_add(out, start, (size_t)(text - start));
    }
}

void markup_add_element(struct arena *arena, struct buffer *out, const char *tag,
                        const char *attributes, const char *text)
{
    buffer_printf(out, "<%s%s%s>", tag, attributes ? " " : "", attributes ? attributes : "");
    markup_add_text(arena, out, text);
    buffer_printf(out, "</%s>", tag);
}

void markup_flush(struct buffer *text, FILE *out)
{
    if (text->length)
        fwrite(text->data, 1, text->length, out);
    buffer_clear(text);
}

const char *markup_title(const struct document *doc)
{
    return doc->title ? doc->title : arena_printf(doc->arena, "muster %s", doc->command);
}

fact_list markup_facts(const struct document *doc)
{
    fact_list facts = {0};

    VECTOR_EACH (fact, doc->facts)
        *VECTOR_PUSH(doc->arena, facts) = *fact;
    *VECTOR_PUSH(doc->arena, facts) = (struct fact){
        "Generated", time_format_as(doc->arena, doc->generated_at, "%Y-%m-%d %H:%M %Z")};
    return facts;
}

static const char *spelling_of(const char *word, bool ends_name)
{
    static const struct {
        const char *word, *spelling;
        bool is_unit;
    } spellings[] = {
        {"cpi", "CPI"},         {"cpu", "CPU"},         {"cpus", "CPUs"},
        {"edp", "EDP"},         {"gflops", "GFLOPS"},   {"gpu", "GPU"},
        {"gpus", "GPUs"},       {"id", "ID"},           {"mig", "MIG"},
        {"mpi", "MPI"},         {"qos", "QoS"},         {"vram", "VRAM"},
        {"dp", "DP"},           {"sp", "SP"},           {"hp", "HP"},
        {"pct", "%"},           {"h", "(h)", true},     {"s", "(s)", true},
        {"w", "(W)", true},     {"gib", "(GiB)", true}, {"gbs", "(GB/s)", true},
        {"ghz", "(GHz)", true}, {"kwh", "(kWh)", true},
    };

    for (size_t i = 0; i < ARRAY_LEN(spellings); i++) {
        if (text_equal(spellings[i].word, word) && (ends_name || !spellings[i].is_unit))
            return spellings[i].spelling;
    }
    return word;
}

/* A name in words: "GPU hours" for gpu_hours, "Mean wait (h)" for mean_wait_h. */
static const char *markup_words(struct arena *arena, const char *name)
{
    text_list words = text_split(arena, name, '_');
    char *text;

    for (size_t i = 0; i < words.count; i++)
        words.items[i] = spelling_of(words.items[i], i && i + 1 == words.count);
    text = text_join(arena, &words, " ");
    *text = (char)toupper((unsigned char)*text);
    return text;
}

const char *markup_column_title(struct arena *arena, const struct column *column)
{
    return markup_words(arena, column_heading(arena, column));
}

const char *markup_block_title(const struct section *section, const struct block *block)
{
    size_t tables = 0;

    if (!block_is_shown(block))
        return NULL;
    if (block->table && block->table->title)
        return block->table->title;
    VECTOR_EACH (other, section->blocks)
        tables += other->table && block_is_shown(other);
    if (section->title || tables < 2)
        return NULL;
    if (block->table)
        return markup_words(block->table->arena, block->table->name);
    return block->chart && section_figure(section, block).count > 1 ? "Charts" : NULL;
}
