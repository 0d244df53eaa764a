SELECT run, idle AS measure, nodes - idle AS needed_nodes,
       coalesce(gpus, 0) * hours * idle / nodes AS wasted_gpu_hours, cpus * hours * idle / nodes AS wasted_cpu_hours
FROM (SELECT *, len([busy FOR busy IN each_node_busy_cores IF busy < $busy_cores]) AS idle FROM judged_runs WHERE nodes > 1)
WHERE idle > 0 AND idle < len(each_node_busy_cores)
