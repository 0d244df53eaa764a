/* The API's description, made from the views' declarations. */
#pragma once

#include "web/site.h"

void openapi_answer(struct visit *visit);
