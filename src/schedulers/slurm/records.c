#include "schedulers/slurm/records.h"

#include "base/buffer.h"
#include "base/text.h"

#include <string.h>
#include <sys/param.h>

#define QUOTED_BYTES 60U

const char *records_format(struct arena *arena, const char *const *names, size_t field_count)
{
    struct buffer format = {0};

    for (size_t i = 0; i < field_count; i++) {
        buffer_separate(&format, ",");
        buffer_printf(&format, "%s:%c", names[i],
                      i + 1 < field_count ? SLURM_FIELD_END : SLURM_RECORD_END);
    }
    return buffer_finish(&format, arena);
}

/* Whether TEXT starts like a record: with a short field on one line. */
static bool starts_record(const char *text)
{
    return text[strcspn(text, (const char[]){SLURM_FIELD_END, SLURM_RECORD_END, '\n', '\0'})] ==
           SLURM_FIELD_END;
}

/* The last field may hold a record's end itself, so one counts only before another record. */
static char *find_record_end(char *at, const char *end)
{
    while ((at = memchr(at, SLURM_RECORD_END, (size_t)(end - at)))) {
        if (at + 1 == end || (at[1] == '\n' && (at + 2 == end || starts_record(at + 2))))
            return at;
        at++;
    }
    return NULL;
}

int records_next(struct records *records, char **fields, struct error *err)
{
    char *start = records->at + strspn(records->at, "\n"), *end;
    size_t given = 0;

    if (start == records->end)
        return 0;
    records->number++;
    end = find_record_end(start, records->end);
    if (end)
        *end = '\0';
    if (end && starts_record(start))
        given = text_cut(start, SLURM_FIELD_END, fields, records->field_count);
    if (given < records->field_count - records->later_fields)
        return error_set(err, "%s record %zu is cut off or not what was asked for: '%.*s'",
                         records->program, records->number,
                         (int)MIN(strcspn(start, "\n"), QUOTED_BYTES), start);
    while (given < records->field_count)
        fields[given++] = end;
    records->at = end + 1;
    return 1;
}

int records_invalid(const struct records *records, char *const *fields, size_t field,
                    struct error *err)
{
    return error_set(err, "%s record %zu: invalid %s '%.80s'", records->program, records->number,
                     records->names[field], fields[field]);
}
