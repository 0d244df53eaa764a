/* What takes the place of each field of a scheduler's output in an anonymized capture. A name gets
 * the same pseudonym wherever it stands, so totals and joins come out as they did. */
#pragma once

#include "base/map.h"

enum field_kind {
    FIELD_SECRET,        /* dropped, as is every field that is not listed */
    FIELD_SECRET_NUMBER, /* in JSON, where other numbers are kept */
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

/* The first rule that has the field, and whose labels are NULL or have the call's, counts. */
struct field_rule {
    const char *labels;
    enum field_kind kind;
    const char *fields; /* a comma list, or "*" and the ending of their names */
};

struct rewrite;

/* How one scheduler's output is anonymized. */
struct anonymizer {
    void (*rewrite)(struct rewrite *rewrite);
    const struct field_rule *rules; /* end in {0} */
    const char *common_names;       /* a comma list of those that every site has, or NULL */
    const char *(*text_of)(const char *value); /* NULL for its words for "no value"; may be NULL */
};

/* All zeros but the first two members is a fresh one. */
struct pseudonyms {
    struct arena *arena;
    const struct anonymizer *anonymizer;
    struct map names, job_names;
    int counts[FIELD_KINDS];
};

/* Never NULL. A secret gives "". */
const char *pseudonym_of(struct pseudonyms *pseudonyms, enum field_kind kind, const char *value);
