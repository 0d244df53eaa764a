#include "placement/features.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_FEATURE = 255, DEEPEST_GROUP = 16 };

struct reader {
    const char *at;
    const char *features;
    bool counts; /* in "[a*2&b*3]", each node needs only one of the parts */
};

bool features_can_judge(const char *constraints)
{
    return !constraints || (!strpbrk(constraints, " =<>!\"") && !strstr(constraints, "&&") &&
                            !strstr(constraints, "||"));
}

static bool read_name(struct reader *reader)
{
    char name[LONGEST_FEATURE + 1];
    size_t length = strcspn(reader->at, "&,|()[]*");

    snprintf(name, sizeof(name), "%.*s", (int)length, reader->at);
    reader->at += length;
    return text_in_list(reader->features, name);
}

/* From left to right, as the schedulers do: neither operator binds tighter. */
static bool read_group(struct reader *reader, int depth) /* NOLINT(misc-no-recursion) */
{
    bool result = false, either = true;

    for (;;) {
        bool part;

        if ((*reader->at == '(' || *reader->at == '[') && depth < DEEPEST_GROUP) {
            reader->at++;
            part = read_group(reader, depth + 1);
            reader->at += *reader->at != '\0';
        } else {
            part = read_name(reader);
        }
        reader->at += strspn(reader->at, "*0123456789");
        result = either ? result || part : result && part;
        if (!*reader->at || !strchr("&,|", *reader->at))
            return result;
        either = *reader->at++ == '|' || reader->counts;
    }
}

bool features_satisfy(const char *features, const char *constraints)
{
    if (!constraints || !features_can_judge(constraints))
        return true;
    return read_group(&(struct reader){constraints, features, strchr(constraints, '*')}, 0);
}
