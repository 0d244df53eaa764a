/* Tables as people save them, and the numbers and times in them. */
#include "fuzz.h"

#include "base/csv.h"
#include "base/time_parse.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct time_style style = {.order = date_order_of(text)};
    struct error err;
    struct csv *csv;

    if (zone_load("+02:00", &style.zone, &err) < 0)
        BUG("%s", err.text);
    if (csv_open(arena, input_of_text(arena, "input", text, length), "user,JobID", &csv, &err) <= 0)
        return;
    while (csv_next(csv, &err) > 0) {
        VECTOR_EACH (field, csv->fields) {
            struct moments time;
            double number;

            csv_number_parse(*field, csv->delimiter, &number);
            saved_time_parse(&style, *field, &time, &err);
        }
    }
}
