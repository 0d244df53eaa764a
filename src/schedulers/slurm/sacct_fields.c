#include "schedulers/slurm/sacct_fields.h"

#include "base/csv.h"
#include "base/text.h"
#include "schedulers/slurm/values.h"

#define AS_FACTS(constant, name, shape, width) {name, SHAPE_##shape, width},
const struct sacct_field_facts sacct_fields[] = {SACCT_FIELDS(AS_FACTS){"", SHAPE_ANY, 0}};

enum sacct_field sacct_field_named(const char *heading)
{
    enum sacct_field field = 0;

    while (field < SACCT_UNUSED && !csv_same_heading(sacct_fields[field].name, heading))
        field++;
    return field;
}

enum sacct_field sacct_either(const struct sacct_row *row, enum sacct_field first,
                              enum sacct_field second)
{
    if (text_equal(row->values[first], "0") && sacct_whole(row, second) &&
        strpbrk(row->values[second], "123456789"))
        return second;
    return row->values[first] && *row->values[first] && !sacct_is_cut(row, first) ? first : second;
}

int sacct_invalid(const struct sacct_row *row, enum sacct_field field, struct error *err)
{
    if (sacct_is_cut(row, field))
        return error_set(err, "%s '%.80s' is cut short; dump with sacct -P",
                         sacct_fields[field].name, row->values[field]);
    return error_set(err, "invalid %s '%.80s'", sacct_fields[field].name,
                     row->values[field] ? row->values[field] : "");
}

bool sacct_is_cut(const struct sacct_row *row, enum sacct_field field)
{
    return row->may_be_cut && row->values[field] && text_ends(row->values[field], "+");
}

const char *sacct_whole(const struct sacct_row *row, enum sacct_field field)
{
    return !row->values[field] || sacct_is_cut(row, field) ? NULL : slurm_text(row->values[field]);
}
