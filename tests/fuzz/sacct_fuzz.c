/* Dumps of sacct, with their steps. */
#include "fuzz.h"

#include "schedulers/slurm/sacct.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct reading reading = {0};
    struct error err;

    if (zone_load("UTC", &reading.times.zone, &err) < 0)
        BUG("%s", err.text);
    sacct_read(input_of_text(arena, "input", text, length), &reading, &fuzz_sink, &err);
}
