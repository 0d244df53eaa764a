/* Traces in the Standard Workload Format. */
#include "fuzz.h"

#include "import/swf.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    static const struct config no_config;
    struct intake *intake;
    struct error err;

    if (intake_open(arena, &no_config, &(struct intake_options){0}, NULL, &intake, &err) < 0)
        BUG("%s", err.text);
    intake_begin(intake, "input");
    swf_read(input_of_text(arena, "input", text, length), intake, &err);
}
