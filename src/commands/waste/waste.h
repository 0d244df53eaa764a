/* What `waste` shares with the commands that act on its findings. */
#pragma once

#include "assess/waste/findings.h"
#include "request/report.h"
#include "request/waste_rules.h"

enum { WASTE_DEFAULT_DAYS = 60 };

#define WASTE_PARAM_GROUPS \
    &rule_params, &window_params, &filter_params, &history_params, &scheduler_params

#define LIST_RULES_PARAM                                                             \
    {                                                                                \
        "list-rules", PARAM_SWITCH, .help = "explain the rules and their thresholds" \
    }

/* Opens DOC as a report, finds the request's waste, and notes what could not be judged. */
int waste_open(struct request *request, struct document *doc, struct waste *waste,
               struct error *err);
/* One note for each kind of missing data, which names the rules that it stops. */
void waste_note_lacks(struct document *doc, const struct waste *waste);
/* Answers --list-rules. */
int waste_list_rules(struct request *request, struct document *doc, struct error *err);
/* Adds the table of flagged jobs, if it is asked for or small. */
void waste_add_jobs(struct request *request, struct document *doc, const struct waste *waste);
