/* The process that measures a program and writes its recording. Whatever befalls it, the program
 * and its supervisor go on. */
#pragma once

#include "recorder/counters.h"
#include "recorder/recorder.h"

#include <signal.h>
#include <sys/types.h>

/* Memory that the supervisor and the sampler share. */
struct sampler_link {
    /* From the supervisor. */
    pid_t supervisor;
    double started_s;
    struct counters reaped_before;
    _Atomic bool never_started, has_ended;
    int exit_code;
    double single_peak_bytes;

    /* From the sampler: when it last got each signal, and at the end what to print. */
    _Atomic double signalled_s[NSIG];
    char summary[2048];
};

/* All signals must be blocked. It takes a last sample when the supervisor shuts down SOCKET. */
_Noreturn void sampler_run(const struct recorder_options *options, struct sampler_link *link,
                           int socket);
