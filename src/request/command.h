/* A command: its declaration, and the request that it answers. */
#pragma once

#include "base/config.h"
#include "document/document.h"
#include "request/params.h"

struct database;
struct scope;
struct snapshot;

/* One question. Nothing in it is shared with another, so each may have a thread of its own. */
struct request {
    struct arena *arena;
    const struct command *command;
    struct args args;
    const struct config *config;
    int64_t now;
    const char *caller; /* whom --me means */

    /* Set by request_prepare() for --demo: a capture and a store, in place of any real ones. */
    const char *demo_capture;
    const char *demo_store;
    const char *demo_recordings;

    /* Set by a front end that has them. */
    const struct snapshot *snapshot; /* used in place of asking the scheduler */
    const struct scope *scope;       /* narrows the history to what a viewer may see */
    int64_t most_rows; /* a view that lists single jobs refuses to give more; 0 is no limit */
    /* Sees each query engine as it opens, so as to interrupt it when time is up. */
    void (*watch_database)(struct request *request, struct database *database);
};

enum topic { TOPIC_NOW, TOPIC_HISTORY, TOPIC_WASTE, TOPIC_JOBS, TOPIC_SETUP };

/* Whether a view reads the cluster as it is now, for a front end that keeps a snapshot. */
enum queue_reading {
    QUEUE_UNREAD,  /* but with --now */
    QUEUE_IF_ANY,  /* it adds to an answer from the history */
    QUEUE_ANSWERS, /* it is the answer, unless a time or an ended state is asked for */
};

struct example {
    const char *line; /* what follows "muster " */
    const char *purpose;
};

#define PARAM_GROUPS(...) ((const struct param_group *const[]){__VA_ARGS__, NULL})
#define EXAMPLES(...) ((const struct example[]){__VA_ARGS__, {0}})

/* Each is a `const struct command NAME_command`, with a row in cli/registry.c. */
struct command {
    const char *name;    /* one word or two: "who", "report usage" */
    const char *aliases; /* a comma list of other names */
    const char *links;   /* a comma list of program names under which muster is this command */
    enum topic topic;
    const char *summary;     /* one line, in lower case */
    const char *description; /* paragraphs, separated by line breaks */
    const struct param *params;
    const struct param_group *const *groups; /* shared parameters; its own shadow them */
    const struct example *examples;
    /* It becomes a job's program: it keeps the signal handling that muster was started with, and a
     * configuration that cannot be read does not stop it. */
    bool becomes_program;
    bool is_view; /* it only looks, and so the HTTP API may offer it */
    enum queue_reading queue;

    /* Either it makes a document, which the front end shapes and renders... */
    int (*build)(struct request *request, struct document *doc, struct error *err);
    /* ...or it writes its own output, and returns an exit status or -1. */
    int (*run)(struct request *request, struct error *err);
};

/* Every command has these; those that build a document have the output group too. */
extern const struct param_group general_params, output_params;

/* Declares the command's parameters, for the front end to add values to. */
void request_init(struct request *request, struct arena *arena, const struct command *command);
/* Once the values and the configuration are there. */
int request_prepare(struct request *request, struct error *err);
/* What the output parameters say. */
struct shape request_shape(const struct request *request);
/* Builds the command's document, and shapes it as the output parameters say. */
int request_answer(struct request *request, struct document **doc, struct error *err);
