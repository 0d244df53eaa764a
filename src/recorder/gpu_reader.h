/* Reads the GPUs in a process of its own, so that a driver that hangs or crashes costs nothing
 * else.
 */
#pragma once

#include "recorder/gpu_driver.h"

/* All zeros, with any ancestor, is one that has not started. */
struct gpu_reader {
    pid_t ancestor; /* see struct gpu_reading */
    pid_t pid;
    int socket;
    bool is_asked;
    double restart_at_s;
    struct gpu_readings readings;
};

/* The GPUs as they were last listed. Their samples are unknown unless they came within WAIT_S. */
const struct gpu_readings *gpu_reader_read(struct gpu_reader *reader, double wait_s);
void gpu_reader_stop(struct gpu_reader *reader);
