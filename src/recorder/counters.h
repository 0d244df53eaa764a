/* One reading of what some processes use. Unknown is NAN. */
#pragma once

struct counters {
    double cpu_time_s, read_bytes, written_bytes; /* so far */
    double mem_bytes; /* now: without the page cache, and with shared pages once */
};
