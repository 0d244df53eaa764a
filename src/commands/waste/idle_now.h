/* GPUs that are held and idle now: `waste --now`, which `outreach --now` acts on. */
#pragma once

#include "request/live_use.h"

#define NOW_PARAMS(help_text) {"now", PARAM_SWITCH, .help = (help_text)}, IDLE_AFTER_PARAM

/* Adds the table `idle` to DOC, with the most harmful job first. */
int idle_now_find(struct request *request, struct document *doc, struct table **idle,
                  struct error *err);
/* Answers `waste --now`. */
int idle_now_build(struct request *request, struct document *doc, struct error *err);
