/* What takes the place of each field of a scheduler's output in an anonymized capture. A name gets
 * the same pseudonym wherever it stands, so totals and joins come out as they did. */
#pragma once

#include "base/map.h"

enum field_kind {
    FIELD_SECRET, /* dropped, as is every field that is not listed */
    FIELD_PLAIN,
    FIELD_MIXED, /* kept, but for the words in it that are known as names */
    FIELD_TEXT,  /* what a person wrote */
    /* Comma lists of names. */
    FIELD_USER,
    FIELD_ACCOUNT,
    FIELD_QOS,
    FIELD_RESERVATION,
    FIELD_CLUSTER,
    FIELD_GROUP_AND_USER, /* vision.alice@domain */
    FIELD_JOB_NAME,
    FIELD_KINDS,
};

/* All zeros but the arena is a fresh one. */
struct pseudonyms {
    struct arena *arena;
    struct map names, job_names;
    int counts[FIELD_KINDS];
};

/* LABEL is that of the call, since a field such as Name means different things. */
enum field_kind field_kind_of(const char *label, const char *field);
/* Never NULL. A secret gives "". */
const char *pseudonym_of(struct pseudonyms *pseudonyms, enum field_kind kind, const char *value);
