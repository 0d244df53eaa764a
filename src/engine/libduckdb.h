/* DuckDB's library, which the first database_open() loads. That takes longer than all the rest of
 * a start, and the live views and `record` have no use for it. */
#pragma once

#include "base/error.h"

#include <duckdb.h>

#define LIBDUCKDB_FUNCTIONS(X)              \
    X(add_replacement_scan)                 \
    X(append_data_chunk)                    \
    X(appender_column_type)                 \
    X(appender_create)                      \
    X(appender_destroy)                     \
    X(appender_error)                       \
    X(appender_flush)                       \
    X(bind_value)                           \
    X(close)                                \
    X(column_count)                         \
    X(column_name)                          \
    X(column_type)                          \
    X(connect)                              \
    X(create_bool)                          \
    X(create_config)                        \
    X(create_data_chunk)                    \
    X(create_double)                        \
    X(create_int64)                         \
    X(create_list_type)                     \
    X(create_list_value)                    \
    X(create_logical_type)                  \
    X(create_null_value)                    \
    X(create_scalar_function)               \
    X(create_struct_type)                   \
    X(create_timestamp)                     \
    X(create_varchar)                       \
    X(data_chunk_get_column_count)          \
    X(data_chunk_get_size)                  \
    X(data_chunk_get_vector)                \
    X(data_chunk_reset)                     \
    X(data_chunk_set_size)                  \
    X(destroy_config)                       \
    X(destroy_data_chunk)                   \
    X(destroy_extracted)                    \
    X(destroy_logical_type)                 \
    X(destroy_prepare)                      \
    X(destroy_result)                       \
    X(destroy_scalar_function)              \
    X(destroy_value)                        \
    X(disconnect)                           \
    X(execute_prepared)                     \
    X(execute_prepared_streaming)           \
    X(extract_statements)                   \
    X(extract_statements_error)             \
    X(fetch_chunk)                          \
    X(free)                                 \
    X(interrupt)                            \
    X(list_vector_get_child)                \
    X(list_vector_get_size)                 \
    X(list_vector_reserve)                  \
    X(list_vector_set_size)                 \
    X(nparams)                              \
    X(open_ext)                             \
    X(parameter_name)                       \
    X(prepare)                              \
    X(prepare_error)                        \
    X(prepare_extracted_statement)          \
    X(query)                                \
    X(register_scalar_function)             \
    X(replacement_scan_set_function_name)   \
    X(result_error)                         \
    X(scalar_function_add_parameter)        \
    X(scalar_function_get_extra_info)       \
    X(scalar_function_set_extra_info)       \
    X(scalar_function_set_function)         \
    X(scalar_function_set_name)             \
    X(scalar_function_set_return_type)      \
    X(scalar_function_set_special_handling) \
    X(scalar_function_set_varargs)          \
    X(scalar_function_set_volatile)         \
    X(set_config)                           \
    X(string_t_data)                        \
    X(string_t_length)                      \
    X(struct_vector_get_child)              \
    X(validity_row_is_valid)                \
    X(validity_set_row_invalid)             \
    X(validity_set_row_validity)            \
    X(vector_assign_string_element)         \
    X(vector_ensure_validity_writable)      \
    X(vector_get_data)                      \
    X(vector_get_validity)                  \
    X(vector_size)

/* duckdb.connect() is duckdb_connect(), and so on. */
extern struct libduckdb {
#define LIBDUCKDB_MEMBER(name) __typeof__(duckdb_##name) *(name);
    LIBDUCKDB_FUNCTIONS(LIBDUCKDB_MEMBER)
#undef LIBDUCKDB_MEMBER
} duckdb;

/* Fills in those functions, once; safe in any thread. */
int libduckdb_load(struct error *err);
