/* A recording as text: one job on one node. docs/record.md describes the format. */
#pragma once

#include "base/buffer.h"
#include "model/samples.h"

#define RECORDING_SUFFIX ".rec"

enum {
    RECORDING_VERSION = 1,
    RECORDING_MOST_GPUS = 64,
    RECORDING_HEADER_BYTES = 2048, /* at most */
    RECORDING_THIN_SAMPLES = 720,
};

/* The narrowest first. */
enum recording_scope {
    SCOPE_INNER,   /* a program under another recorder */
    SCOPE_PROGRAM, /* a program and its descendants */
    SCOPE_JOB,     /* the job's cgroup */
    SCOPE_SITE,    /* the job's cgroup, by the node's recorder */
};

struct recording {
    const char *scheduler; /* NULL outside any job */
    const char *cluster, *id, *source_id, *user, *name;
    enum recording_scope scope;
    double start_time;
    struct node_series series;
    bool has_ended;
    int64_t exit_code; /* 128 + N after signal N */

    /* How to read it. Samples are joined until they span JOIN_S; none are kept if that is NAN. */
    double join_s;
    bool is_past_header;
};

struct recording recording_none(void);

/* The version that a first line names, or UNKNOWN if it is not a recording's. */
int64_t recording_version(const char *first_line);
/* Takes in one of the later lines, without its line break. One that makes no sense is skipped. */
void recording_parse_line(struct arena *arena, struct recording *recording, const char *line);
/* Where to start in TAIL, the end of a file, to learn the totals and the latest sample. NULL if it
 * does not go back far enough. */
char *recording_find_state(char *tail, size_t length);

void recording_print_header(const struct recording *recording, struct buffer *text);
/* The GPUs and the totals, so that a reader need not go back further. */
void recording_print_state(const struct recording *recording, struct buffer *text);
void recording_print_sample(const struct node_sample *node, const struct gpu_sample *gpus,
                            size_t gpu_count, struct buffer *text);
void recording_print_end(const struct recording *recording, struct buffer *text);
/* All of the above, with the samples that were kept. */
void recording_print(const struct recording *recording, struct buffer *text);

/* ID@SOURCE_ID@NODE@START-SERIAL.rec, so that a job's files are found without opening any. */
const char *recording_file_name(struct arena *arena, const struct recording *recording,
                                long serial);
/* TEXT as it is spelled in such a name. */
const char *recording_name_part(struct arena *arena, const char *text);
