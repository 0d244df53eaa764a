/* The options that choose and adjust the rules of waste. */
#pragma once

#include "assess/waste/policy.h"
#include "request/command.h"

extern const struct param_group rule_params;

/* The site's rules, as the request's options change them. A command need not have these options. */
int request_waste_policy(const struct request *request, bool keep_disabled,
                         struct waste_policy *policy, struct error *err);
