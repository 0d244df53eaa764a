#include "store/schema.h"

#include "model/limit.h"
#include "model/run.h"
#include "model/site.h"

#include <string.h>
#include <zlib.h>

static const struct field gpu_count_fields[] = {
    FIELD(gpu_count, type, TEXT),
    FIELD(gpu_count, count, INTEGER),
};
static const struct record_type gpu_count_type = RECORD_TYPE(gpu_count);

static const struct field run_step_fields[] = {
    FIELD(run_step, step, TEXT),         FIELD(run_step, name, TEXT),
    FIELD(run_step, state, TEXT),        FIELD(run_step, exit_code, INTEGER),
    FIELD(run_step, elapsed_s, INTEGER), FIELD(run_step, tasks, INTEGER),
    FIELD(run_step, cpu_time_s, REAL),   FIELD(run_step, mem_used_bytes, INTEGER),
};
static const struct record_type run_step_type = RECORD_TYPE(run_step);

static const struct field node_use_fields[] = {
    FIELD(node_use, node, TEXT),
    FIELD(node_use, cpus, INTEGER),
    FIELD(node_use, cpu_time_s, REAL),
    FIELD(node_use, mem_bytes, INTEGER),
    FIELD(node_use, mem_used_bytes, INTEGER),
};
static const struct record_type node_use_type = RECORD_TYPE(node_use);

static const struct field gpu_use_fields[] = {
    FIELD(gpu_use, node, TEXT),
    FIELD(gpu_use, gpu, TEXT),
    FIELD(gpu_use, util_pct, REAL),
    FIELD(gpu_use, mem_bytes, INTEGER),
    FIELD(gpu_use, mem_used_bytes, INTEGER),
};
static const struct record_type gpu_use_type = RECORD_TYPE(gpu_use);

static const struct field run_fields[] = {
    FIELD(run, cluster, TEXT),
    FIELD(run, scheduler, TEXT),
    FIELD(run, id, TEXT),
    FIELD(run, source_id, TEXT),
    FIELD(run, job_number, INTEGER),
    FIELD(run, array_id, INTEGER),
    FIELD(run, array_task, INTEGER),
    FIELD(run, tasks, INTEGER),
    FIELD(run, name, TEXT),
    FIELD(run, user, TEXT),
    FIELD(run, account, TEXT),
    FIELD(run, partition, TEXT),
    FIELD(run, qos, TEXT),
    FIELD(run, kind, TEXT),
    FIELD(run, application, TEXT),
    FIELD(run, constraints, TEXT),
    FIELD(run, state, TEXT),
    FIELD(run, exit_code, INTEGER),
    FIELD(run, exit_signal, INTEGER),
    FIELD(run, preempted, TRUTH),
    FIELD(run, submit_time, TIME),
    FIELD(run, eligible_time, TIME),
    FIELD(run, start_time, TIME),
    FIELD(run, end_time, TIME),
    FIELD(run, elapsed_s, INTEGER),
    FIELD(run, time_limit_s, INTEGER),
    FIELD(run, req_nodes, INTEGER),
    FIELD(run, req_cpus, INTEGER),
    FIELD(run, req_mem_bytes, INTEGER),
    FIELD(run, req_gpus, INTEGER),
    FIELD(run, req_gpu_type, TEXT),
    FIELD(run, req_gpu_mem_bytes, INTEGER),
    FIELD(run, nodes, INTEGER),
    FIELD(run, node_list, TEXT),
    FIELD(run, cpus, INTEGER),
    FIELD(run, mem_bytes, INTEGER),
    FIELD(run, gpus, INTEGER),
    FIELD(run, gpu_type, TEXT),
    LIST(run, gpu_types, gpu_count_type),
    FIELD(run, mig_slices, INTEGER),
    FIELD(run, gpu_mem_bytes, INTEGER),
    GROUPED_FIELD(run, cpu_time_s, REAL, NULL, USE_CPU),
    GROUPED_FIELD(run, cpu_source, TEXT, NULL, USE_CPU),
    GROUPED_FIELD(run, mem_used_bytes, INTEGER, NULL, USE_MEMORY),
    GROUPED_FIELD(run, mem_estimated, TRUTH, NULL, USE_MEMORY),
    GROUPED_FIELD(run, mem_source, TEXT, NULL, USE_MEMORY),
    GROUPED_FIELD(run, gpu_util_pct, REAL, NULL, USE_GPU),
    GROUPED_FIELD(run, gpu_peak_pct, REAL, NULL, USE_OTHER),
    GROUPED_FIELD(run, gpu_mem_used_bytes, INTEGER, NULL, USE_GPU),
    GROUPED_FIELD(run, gpu_source, TEXT, NULL, USE_GPU),
    GROUPED_FIELD(run, energy_j, REAL, NULL, USE_OTHER),
    GROUPED_FIELD(run, node_use, LIST, &node_use_type, USE_OTHER),
    GROUPED_FIELD(run, gpu_use, LIST, &gpu_use_type, USE_GPU),
    GROUPED_FIELD(run, steps, LIST, &run_step_type, USE_OTHER),
    GROUPED_FIELD(run, cpu_cover_pct, REAL, NULL, USE_CPU),
    GROUPED_FIELD(run, mem_cover_pct, REAL, NULL, USE_MEMORY),
    GROUPED_FIELD(run, gpu_cover_pct, REAL, NULL, USE_GPU),
    FIELD(run, seen_time, TIME),
    GROUPED_FIELD(run, fullest_node_bytes, INTEGER, NULL, USE_MEMORY),
    FIELD(run, scheduler_release, TEXT),
    FIELD(run, assumed_from_request, TEXT),
    FIELD(run, array_throttle, INTEGER),
};
const struct record_type run_type = RECORD_TYPE(run);

static const struct field node_shape_fields[] = {
    FIELD(node_shape, cluster, TEXT),      FIELD(node_shape, node, TEXT),
    FIELD(node_shape, first_seen, TIME),   FIELD(node_shape, last_seen, TIME),
    FIELD(node_shape, partitions, TEXT),   FIELD(node_shape, cpus, INTEGER),
    FIELD(node_shape, mem_bytes, INTEGER), FIELD(node_shape, gpus, INTEGER),
    FIELD(node_shape, gpu_type, TEXT),     LIST(node_shape, gpu_types, gpu_count_type),
    FIELD(node_shape, features, TEXT),
};
const struct record_type node_shape_type = RECORD_TYPE(node_shape);

static const struct field outage_fields[] = {
    FIELD(outage, cluster, TEXT),    FIELD(outage, node, TEXT),     FIELD(outage, kind, TEXT),
    FIELD(outage, start_time, TIME), FIELD(outage, end_time, TIME), FIELD(outage, reason, TEXT),
    FIELD(outage, gpus, INTEGER),
};
static const struct record_type outage_type = RECORD_TYPE(outage);

static const struct field account_link_fields[] = {
    FIELD(account_link, cluster, TEXT),
    FIELD(account_link, account, TEXT),
    FIELD(account_link, parent, TEXT),
};
static const struct record_type account_link_type = RECORD_TYPE(account_link);

static const struct field rejection_fields[] = {
    FIELD(rejection, source, TEXT),
    FIELD(rejection, row_count, INTEGER),
    FIELD(rejection, first_time, TIME),
    FIELD(rejection, last_time, TIME),
};
static const struct record_type rejection_type = RECORD_TYPE(rejection);

static const struct field limit_fields[] = {
    FIELD(limit, cluster, TEXT),   FIELD(limit, first_seen, TIME), FIELD(limit, last_seen, TIME),
    FIELD(limit, holder, TEXT),    FIELD(limit, name, TEXT),       FIELD(limit, user, TEXT),
    FIELD(limit, partition, TEXT), FIELD(limit, parent, TEXT),     FIELD(limit, flags, TEXT),
    FIELD(limit, scope, TEXT),     FIELD(limit, resource, TEXT),   FIELD(limit, gpu_type, TEXT),
    FIELD(limit, most, INTEGER),
};
static const struct record_type limit_type = RECORD_TYPE(limit);

const struct table_schema store_schemas[STORE_TABLES] = {
    [STORE_RUNS] = {"runs", &run_type},
    [STORE_NODE_SHAPES] = {"node_shapes", &node_shape_type},
    [STORE_OUTAGES] = {"outages", &outage_type},
    [STORE_ACCOUNTS] = {"accounts", &account_link_type},
    [STORE_REJECTIONS] = {"rejections", &rejection_type},
    [STORE_LIMITS] = {"limits", &limit_type},
};

bool schema_has_column(enum store_table table, const char *name)
{
    const struct record_type *type = store_schemas[table].type;

    for (const struct field *field = type->fields; field < fields_end(type); field++) {
        if (strcmp(field->name, name) == 0)
            return true;
    }
    return false;
}

int64_t schema_layout(enum store_table table)
{
    struct arena *arena = arena_create();
    const char *columns = record_columns_sql(arena, store_schemas[table].type);
    uLong checksum = crc32_z(0, (const Bytef *)columns, strlen(columns));

    arena_destroy(arena);
    return (int64_t)checksum;
}
