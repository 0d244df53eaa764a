/* A command's parameters, declared once as data, and the values given for them. The command line,
 * help, manuals, completion and the HTTP API all work from the declaration. */
#pragma once

#include "base/error.h"
#include "base/units.h"

enum param_type {
    PARAM_SWITCH,
    PARAM_TEXT,
    PARAM_LIST,     /* a comma list; given twice, the lists are joined */
    PARAM_CHOICE,   /* one of the comma list `choices` */
    PARAM_PATH,     /* never reachable over HTTP */
    PARAM_INTEGER,  /* 0 or more */
    PARAM_NUMBER,   /* 0 or more */
    PARAM_BYTES,    /* a bare number is GiB */
    PARAM_DURATION, /* a bare number counts `bare_unit_s`, or seconds */
    PARAM_TIME,
};

enum param_flag {
    PARAM_POSITIONAL = 1 << 0, /* takes the words that are not options; --NAME works as well */
    PARAM_REPEATED = 1 << 1,   /* may be given several times; otherwise the last one counts */
    PARAM_GREEDY = 1 << 2,     /* repeated, and takes every word up to the next option */
    PARAM_LOCAL = 1 << 3,      /* names a server, SQL or the like: never reachable over HTTP */
    PARAM_REQUIRED = 1 << 4,
};

/* Lists of these end in {0}. */
struct param {
    const char *name; /* with "-", never "_" */
    enum param_type type;
    const char *value_name; /* "N", "DIR"; NULL for a switch or a choice */
    const char *help;
    const char *fallback; /* the default, as it would be typed */
    const char *choices;
    const char *aliases; /* a comma list of other long names */
    char letter;
    unsigned flags;
    int64_t bare_unit_s;
};

struct param_group {
    const char *title;
    const struct param *params;
};

struct arg {
    const struct param *param;
    const char *text;
};

struct args {
    struct arena *arena;
    VECTOR(const struct param *) params; /* of two with one name, only the first */
    VECTOR(struct arg) given;
};

void args_declare(struct args *args, const struct param *params);
/* By name or alias, with "_" for "-" if need be. NULL if there is none. */
const struct param *args_find(const struct args *args, const char *name);
/* The error for a name that args_find() does not know, with a suggestion. */
int args_unknown(const struct args *args, const char *name, struct error *err);
/* Checks TEXT against the parameter's type, and keeps it. */
int args_add(struct args *args, const struct param *param, const char *text, struct error *err);
int args_check_required(const struct args *args, struct error *err);
bool param_is_local(const struct param *param);

/* These give the last value or the default; else NULL, false, UNKNOWN or NAN, as they do for a
 * name that the command does not declare. */
bool args_given(const struct args *args, const char *name);
const char *args_text(const struct args *args, const char *name);
bool args_switch(const struct args *args, const char *name);
/* Also for sizes, in bytes, and durations, in seconds. */
int64_t args_integer(const struct args *args, const char *name);
double args_number(const struct args *args, const char *name);
int64_t args_time(const struct args *args, const char *name, int64_t now);
/* Every value of a repeated parameter, or every item of a list. */
text_list args_all(const struct args *args, const char *name);
