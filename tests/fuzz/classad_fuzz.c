/* ClassAds in every form, reading on after each bad one. */
#include "fuzz.h"

#include "schedulers/condor/classad_reader.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct classad_reader *reader = classad_reader_of_text(arena, text, length);
    struct classad ad;
    struct error err;
    int more;

    while ((more = classad_next(reader, arena, &ad, &err)) != 0) {
        if (more > 0) {
            classad_integer(&ad, "ClusterId");
            classad_time(&ad, "QDate");
        }
    }
}
