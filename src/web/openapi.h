/* The API's description, made from the views' declarations. */
#pragma once

#include "web/server_state.h"

void openapi_answer(struct viewer_call *visit);
