#include "import/swf.h"

#include "base/text.h"
#include "model/hostlist.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>
#include <sys/param.h>

enum swf_field {
    SWF_NUMBER,
    SWF_SUBMIT_S,
    SWF_WAIT_S,
    SWF_RUN_S,
    SWF_CPUS,
    SWF_MEAN_CPU_S,
    SWF_USED_KIB,
    SWF_ASKED_CPUS,
    SWF_ASKED_S,
    SWF_ASKED_KIB,
    SWF_STATUS,
    SWF_USER,
    SWF_GROUP,
    SWF_PROGRAM,
    SWF_QUEUE,
    SWF_PARTITION,
    SWF_JOB_BEFORE,
    SWF_THINK_S,
    SWF_FIELDS
};

/* The statuses between FAILED and CANCELLED are pieces of a job that also has a line as a whole. */
enum { SWF_FAILED = 0, SWF_COMPLETED = 1, SWF_CANCELLED = 5 };

#define SEPARATORS " \t,"
#define LARGEST_FIGURE 1e12
#define SAMPLE_BYTES ((size_t)MIB)

struct swf {
    struct intake *intake;
    struct arena *scratch;
    const char *installation, *computer, *cluster;
    int64_t start_time, nodes, cpus;
    int64_t node_cpus; /* once the header has ended */
    bool has_jobs;
};

/* Negative figures are unknown, and become NAN. Returns why the line is no job, or NULL. */
static const char *parse_job(struct arena *arena, const char *line, double figures[SWF_FIELDS])
{
    size_t count = 0;

    for (line += strspn(line, SEPARATORS); *line; line += strspn(line, SEPARATORS), count++) {
        size_t length = strcspn(line, SEPARATORS);
        const char *word = arena_strndup(arena, line, length);
        double figure;

        if (real_parse(word, &figure) < 0 || figure > LARGEST_FIGURE)
            return arena_printf(arena, "'%.40s' is not a figure of a job", word);
        if (count < SWF_FIELDS)
            figures[count] = figure < 0 ? NAN : figure;
        line += length;
    }
    if (count != SWF_FIELDS)
        return arena_printf(arena, "it has %zu figures, and a job has %d", count, SWF_FIELDS);
    return isnan(figures[SWF_NUMBER]) ? "the job has no number" : NULL;
}

static bool is_blank(const char *line)
{
    return !line[strspn(line, SEPARATORS)];
}

/* It is known by a header of this format, or else by its first job. */
static bool is_swf(struct arena *arena, const char *sample)
{
    double figures[SWF_FIELDS];

    while (*sample) {
        size_t length = strcspn(sample, "\r\n");
        const char *line = text_trim(arena_strndup(arena, sample, length));

        sample += length + strspn(sample + length, "\r\n");
        if (*line != ';' && !is_blank(line))
            return !parse_job(arena, line, figures);
        if (strcasestr(line, "UnixStartTime:") || strcasestr(line, "MaxProcs:"))
            return true;
    }
    return false;
}

/* A figure may be followed by a remark. */
static int read_header_figure(const char *name, const char *value, int64_t *figure,
                              struct error *err)
{
    const char *at = value;

    if (!*value || *value == '-')
        return 0;
    if (digits_scan(&at, figure) < 0 || *figure > (int64_t)LARGEST_FIGURE ||
        (*at && !strchr(" \t(", *at)))
        return error_set(err, "its header has the invalid %s '%.40s'", name, value);
    return 0;
}

static int read_header(struct swf *swf, char *line, struct error *err)
{
    char *value = strchr(line, ':'), *name;

    if (!value)
        return 0;
    *value = '\0';
    name = text_trim(line);
    value = text_trim(value + 1);
    if (strcasecmp(name, "UnixStartTime") == 0)
        return read_header_figure(name, value, &swf->start_time, err);
    if (strcasecmp(name, "MaxNodes") == 0)
        return read_header_figure(name, value, &swf->nodes, err);
    if (strcasecmp(name, "MaxProcs") == 0)
        return read_header_figure(name, value, &swf->cpus, err);
    if (*value && strcasecmp(name, "Installation") == 0)
        swf->installation = arena_strdup(swf->intake->arena, value);
    if (*value && strcasecmp(name, "Computer") == 0)
        swf->computer = arena_strdup(swf->intake->arena, value);
    return 0;
}

/* Processors that do not divide evenly go to the first nodes. */
static int add_machine(struct swf *swf, int64_t nodes, int64_t cpus, struct error *err)
{
    struct arena *arena = swf->intake->arena;
    struct snapshot machine = {0};

    if (nodes > HOSTLIST_MOST_NAMES)
        return error_set(err, "its header names more than the limit of %d nodes",
                         HOSTLIST_MOST_NAMES);
    swf->node_cpus = cpus / nodes;
    for (int64_t i = 0; i < nodes; i++) {
        struct node *node = snapshot_add_node(arena, &machine);

        node->name = arena_printf(arena, "node%" PRId64, i + 1);
        node->cpus = swf->node_cpus + (i < cpus % nodes);
        node->gpus = 0;
    }
    return intake_nodes(swf->intake, &machine, swf->cluster, swf->start_time, err);
}

static int end_header(struct swf *swf, struct error *err)
{
    struct intake *intake = swf->intake;
    const char *name = swf->installation ? swf->installation : swf->computer;
    int64_t cpus = swf->cpus > 0 ? swf->cpus : swf->nodes;

    swf->has_jobs = true;
    swf->cluster = intake->options.cluster;
    if (!swf->cluster && name) /* --cluster takes a comma list */
        swf->cluster = text_replace(intake->arena, name, ",", "");
    if (!known(swf->start_time)) {
        intake->sink.note(&intake->sink,
                          "Its header has no UnixStartTime, so its times count from 1970.");
        swf->start_time = 0;
    }
    return cpus > 0 ? add_machine(swf, swf->nodes > 0 ? MIN(swf->nodes, cpus) : cpus, cpus, err)
                    : 0;
}

static int64_t whole(double figure)
{
    return isnan(figure) ? UNKNOWN : llround(figure);
}

static const char *word(struct arena *arena, double figure)
{
    return isnan(figure) ? NULL : arena_printf(arena, "%" PRId64, whole(figure));
}

static int64_t nodes_for(const struct swf *swf, int64_t cpus)
{
    return swf->node_cpus && cpus > 0 ? (cpus - 1) / swf->node_cpus + 1 : UNKNOWN;
}

static void set_course(const struct swf *swf, const double *figures, struct run *run)
{
    int64_t status = whole(figures[SWF_STATUS]);

    run->state = status == SWF_COMPLETED   ? "COMPLETED"
                 : status == SWF_FAILED    ? "FAILED"
                 : status == SWF_CANCELLED ? "CANCELLED"
                                           : NULL;
    run->submit_time = known_sum(swf->start_time, whole(figures[SWF_SUBMIT_S]));
    run->start_time = known_sum(run->submit_time, whole(figures[SWF_WAIT_S]));
    run->elapsed_s = whole(figures[SWF_RUN_S]);
    run->end_time = known_sum(run->start_time, run->elapsed_s);
    if (status == SWF_CANCELLED && run->elapsed_s <= 0) {
        run->end_time = run->start_time;
        run_set_never_started(run);
    }
}

static int send_job(struct swf *swf, const double *figures, int64_t line, struct error *err)
{
    struct arena *arena = swf->scratch;
    bool is_held_known = figures[SWF_CPUS] > 0;
    struct run run;

    run_init(&run);
    run.line = line;
    run.cluster = swf->cluster;
    run.id = word(arena, figures[SWF_NUMBER]);
    run.job_number = whole(figures[SWF_NUMBER]);
    run.name = word(arena, figures[SWF_PROGRAM]);
    run.user = word(arena, figures[SWF_USER]);
    run.account = word(arena, figures[SWF_GROUP]);
    run.qos = word(arena, figures[SWF_QUEUE]);
    run.partition = word(arena, figures[SWF_PARTITION]);
    run.time_limit_s = figures[SWF_ASKED_S] > 0 ? whole(figures[SWF_ASKED_S]) : UNKNOWN;
    run.req_cpus = whole(figures[SWF_ASKED_CPUS]);
    run.req_nodes = nodes_for(swf, run.req_cpus);
    run.cpus = is_held_known ? whole(figures[SWF_CPUS]) : run.req_cpus;
    run.nodes = nodes_for(swf, run.cpus);
    run.req_gpus = run.gpus = run.mig_slices = 0;
    run.req_mem_bytes = run.mem_bytes =
        known_product(known_product(whole(figures[SWF_ASKED_KIB]), KIB), run.cpus);
    run_set_assumed(&run, !is_held_known && known(run.cpus), known(run.mem_bytes), false);
    if (run.cpus > 0 && !isnan(figures[SWF_MEAN_CPU_S])) {
        run.cpu_time_s = figures[SWF_MEAN_CPU_S] * (double)run.cpus;
        run.cpu_source = "swf";
    }
    set_course(swf, figures, &run);
    return swf->intake->sink.add(&swf->intake->sink, &run, err);
}

static int read_line(struct swf *swf, char *line, int64_t number, struct error *err)
{
    struct run_sink *sink = &swf->intake->sink;
    double figures[SWF_FIELDS];
    const char *fault;

    line = text_trim(line);
    if (*line == ';')
        return swf->has_jobs ? 0 : read_header(swf, line + strspn(line, ";"), err);
    if (is_blank(line))
        return 0;
    arena_reset(swf->scratch);
    fault = parse_job(swf->scratch, line, figures);
    if (fault)
        return sink->reject(sink, number, line, fault, err);
    if (!swf->has_jobs && end_header(swf, err) < 0)
        return -1;
    if (figures[SWF_STATUS] > SWF_COMPLETED && figures[SWF_STATUS] < SWF_CANCELLED)
        return 0;
    return send_job(swf, figures, number, err);
}

static int read_lines(struct swf *swf, struct input *input, struct error *err)
{
    const char *sample;
    size_t length;
    char *line;
    int rc;

    if (input_peek(input, SAMPLE_BYTES, &sample, &length, err) < 0)
        return -1;
    if (!is_swf(swf->scratch, sample))
        return 0;
    while ((rc = input_line(input, &line, NULL, err)) > 0) {
        if (read_line(swf, line, input_line_number(input), err) < 0)
            return -1;
    }
    return rc < 0 ? -1 : 1;
}

int swf_read(struct input *input, struct intake *intake, struct error *err)
{
    struct swf swf = {intake, arena_create(), .start_time = UNKNOWN};
    int rc = read_lines(&swf, input, err);

    arena_destroy(swf.scratch);
    return rc;
}
