/* A command may be a job script, whose directives say what it needs. */
#pragma once

#include "commands/submit/commands_file.h"
#include "request/command.h"
#include "schedulers/submitter.h"

/* Changes JOB as the directives of the commands' script say, but for what an option of the request
 * decides. An array repeats the commands. DOC gets a note of what SUBMITTER cannot honour. Sets
 * *NAME if the script names the job. Call before the options apply. */
int job_script_apply(const struct request *request, const struct submitter *submitter,
                     struct commands *commands, struct job_request *job, const char **name,
                     struct document *doc, struct error *err);
