/* The values of a job's attribute JobStatus. */
#pragma once

enum job_status {
    STATUS_IDLE = 1,
    STATUS_RUNNING,
    STATUS_REMOVED,
    STATUS_COMPLETED,
    STATUS_HELD,
    STATUS_SENDING_OUTPUT, /* during which the job keeps its slot */
    STATUS_SUSPENDED,
};
