/* The parts of `muster plot`. */
#pragma once

#include "document/cell_text.h"
#include "measure/ear/architecture.h"
#include "measure/ear/summary.h"
#include "request/command.h"

/* More cannot be told apart in a picture. The tables have them all. */
enum { PLOT_MOST_DRAWN = 16 };

/* A step that was asked for. */
struct plotted {
    struct subject subject;
    struct summary summary;
    const struct architecture *architecture; /* NULL if it is unknown */
};

struct plot {
    struct arena *arena;
    struct request *request;
    struct document *doc;
    struct profile_set *set;
    text_list job_ids; /* as EAR knows them */
    architecture_list architectures;
    index_vector time_metrics, xy_metrics; /* as they were named; often empty */
    profile_list visible;                  /* those of the set that the viewer may see */
    VECTOR(struct plotted) steps;
};

/* Reads the jobs or files that the request names, and picks the steps. */
int plot_load(struct plot *plot, struct error *err);
bool plot_names_jobs(const struct plot *plot);

void plot_add_jobs_table(const struct plot *plot);
void plot_add_gpus_table(const struct plot *plot);
void plot_add_comparison_table(const struct plot *plot);
void plot_add_verdicts(const struct plot *plot);
void plot_add_picture(const struct plot *plot);
void plot_list_metrics(const struct plot *plot);
void plot_list_architectures(const struct plot *plot);

/* Whether it kept any GPU busy. */
bool plotted_uses_gpus(const struct plotted *step);
/* What the roofline allows at its intensity, in GFLOPS a node; NAN if that is unknown. */
double plotted_attainable_gflops(const struct plotted *step);
/* "memory", "compute" or NULL. */
const char *plotted_bound(const struct plotted *step);
/* Energy times duration, in joule-seconds. */
double plotted_energy_delay(const struct plotted *step);
