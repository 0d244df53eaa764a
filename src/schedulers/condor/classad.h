/* A ClassAd: HTCondor's record of named values. Names are matched in any letter case. */
#pragma once

#include "base/error.h"
#include "base/units.h"

enum { CLASSAD_DEEPEST_NESTING = 32 };

enum classad_type {
    CLASSAD_UNDEFINED,
    CLASSAD_BOOLEAN,
    CLASSAD_NUMBER,
    CLASSAD_STRING,
    CLASSAD_EXPRESSION, /* not evaluated */
    CLASSAD_LIST,
    CLASSAD_AD,
};

/* An ad, or one of its values. */
struct classad {
    const char *name; /* NULL for an outermost ad and for the items of a list */
    enum classad_type type;
    const char *text;               /* of a string or an expression */
    double number;                  /* of a number; 0 or 1 for a boolean */
    VECTOR(struct classad) members; /* of an ad or a list */
};

/* The getters take a NULL ad. They give NULL, UNKNOWN, NAN or false for an attribute that is
 * absent, undefined or of another type. Of two with one name, the last counts. */
const struct classad *classad_get(const struct classad *ad, const char *name);
const char *classad_text(const struct classad *ad, const char *name);
/* A string, or the text of an expression. */
const char *classad_expression(const struct classad *ad, const char *name);
double classad_number(const struct classad *ad, const char *name);
/* A real number is rounded. */
int64_t classad_integer(const struct classad *ad, const char *name);
bool classad_is_true(const struct classad *ad, const char *name);
/* Epoch seconds; 0, which HTCondor writes for "never", is unknown. */
int64_t classad_time(const struct classad *ad, const char *name);

/* Adds one "Name = value" line of the -long form to AD. */
int classad_parse_line(struct arena *arena, const char *line, struct classad *ad,
                       struct error *err);
/* One object of the -json form. On failure, it advances *LINE to where TEXT went wrong. */
int classad_parse_json(struct arena *arena, const char *text, struct classad *ad, size_t *line,
                       struct error *err);
