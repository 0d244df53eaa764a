/* From options and the configuration to a job request. */
#pragma once

#include "commands/submit/scripts.h"
#include "request/command.h"
#include "schedulers/submitter.h"

extern const struct param_group resource_params;
extern const struct config_key submit_config_keys[];

/* The built-in and configured defaults, as far as the scheduler has a use for them. */
int resources_default(const struct request *request, const struct submitter *submitter,
                      struct job_request *job, struct error *err);
/* Changes JOB as the options say. One that the scheduler cannot honour is an error. */
int resources_apply(const struct request *request, const struct submitter *submitter,
                    struct job_request *job, struct document *doc, struct error *err);
/* The environment that the options or the configuration name. */
int resources_setting(const struct request *request, struct task_setting *setting,
                      struct error *err);
/* Refuses text that would not stay one line of a job file. WHAT names it in the message. */
int resources_check_text(struct arena *arena, const char *what, const char *text,
                         struct error *err);
