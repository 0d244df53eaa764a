/* GET /api/v1/COMMAND[/NAME]?option=value: a view's document, as the command line gives it. */
#pragma once

#include "web/server_state.h"

/* What the API takes for every view, beside the view's own parameters. */
extern const struct param api_params[];

void api_answer(struct viewer_call *visit);
/* Adds the options of a query string to a request's arguments, refusing those that are local. */
int api_read_options(const struct url_parts *url, struct args *args, struct error *err);
/* The parameter that takes the NAME in a path, or NULL. */
const struct param *api_path_param(const struct args *args);
