/* What a store holds, and where it has holes. */
#pragma once

#include "request/command.h"

int store_status_build(struct request *request, struct document *doc, struct error *err);
