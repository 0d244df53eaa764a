-- Macros cannot have bound parameters, so the selection reaches query/views.sql in a variable.
SET VARIABLE selection = {
    since: $since::TIMESTAMP, until: $until::TIMESTAMP,
    users: string_split($user::VARCHAR, ','), accounts: string_split($account::VARCHAR, ','),
    partitions: string_split($partition::VARCHAR, ','), qos: string_split($qos::VARCHAR, ','),
    gpu_types: string_split(lower($gpu_type::VARCHAR), ','), states: string_split($state::VARCHAR, ','),
    clusters: string_split($cluster::VARCHAR, ','),
    sees_all: $sees_all::BOOLEAN, viewer: $viewer::VARCHAR, viewer_accounts: $viewer_accounts::VARCHAR[]};
