"""Prints, as OpenMetrics, two hours of series of known values that end at NOW.

usage: prometheus_series.py NOW
tests/cli/prometheus.bats has the jobs that they belong to.
"""

import sys
from collections import defaultdict
from collections.abc import Callable

NOW = int(sys.argv[1])
MINUTE, HOUR, GIB = 60, 3600, 2**30
SCRAPE_S, LAST_SCRAPE_AGE_S = 30, 10

Curve = Callable[[int], float]  # of the seconds before NOW
lines: dict[str, list[str]] = defaultdict(list)


def add(name: str, labels: dict[str, object], curve: Curve | float, since: int = 2 * HOUR, until: int = 0) -> None:
    text = ",".join(f'{key}="{value}"' for key, value in labels.items())
    for age in range(since - SCRAPE_S + LAST_SCRAPE_AGE_S, until, -SCRAPE_S):
        lines[name].append(f"{name}{{{text}}} {curve(age) if callable(curve) else curve} {NOW - age}")


def jobstats(
    node: str, gpu: int, job: int | None, busy: Curve | float, until: int = 0, cluster: str = "aurora"
) -> None:
    labels: dict[str, object] = {"cluster": cluster, "instance": f"{node}.example.org:9445", "minor_number": gpu}
    if job:
        labels["jobid"] = job
    add("nvidia_gpu_duty_cycle", labels, busy, until=until)
    add("nvidia_gpu_memory_used_bytes", labels, lambda age: (30 if 50 < age / MINUTE < 60 else 20) * GIB, until=until)
    add("nvidia_gpu_memory_total_bytes", labels, 80 * GIB, until=until)
    add("nvidia_gpu_power_usage_milliwatts", labels, 250_000, until=until)


def dcgm(node: str, gpu: int, job: int, busy: Curve | float, host_label: str = "Hostname") -> None:
    labels: dict[str, object] = {host_label: node, "instance": "10.0.0.1:9400", "gpu": gpu, "hpc_job": job}
    add("DCGM_FI_DEV_GPU_UTIL", labels, busy)
    add("DCGM_FI_DEV_FB_USED", labels, 10 * 1024)
    add("DCGM_FI_DEV_FB_FREE", labels, 30 * 1024)
    add("DCGM_FI_DEV_POWER_USAGE", labels, 300)


# 1 works, on 2 of its 4 CPUs. dcgm-exporter sees its GPU too, and another cluster has its number.
jobstats("n1", 0, 1, 80)
dcgm("n1", 0, 1, 80)
jobstats("other1", 0, 1, 0, cluster="borealis")
for step in ({}, {"step": "0"}):
    cgroup: dict[str, object] = {"cluster": "aurora", "instance": "n1:9306", "jobid": 1, **step}
    add("cgroup_cpu_total_seconds", cgroup, lambda age: 2 * (2 * HOUR - age))
    add("cgroup_memory_rss_bytes", cgroup, lambda age: (7 if age > HOUR else 3) * GIB)
    add("cgroup_memory_shmem_bytes", cgroup, GIB)
# 2 stopped using one of its two GPUs 90 minutes ago.
jobstats("n1", 1, 2, 100)
jobstats("n1", 2, 2, lambda age: 100 if age > 90 * MINUTE else 0)
# 3_1, whose own number is 30, never used its GPU.
dcgm("n2", 0, 30, 0, host_label="hostname")
# 4 works for a single scrape, 20 minutes ago.
dcgm("n2", 1, 4, lambda age: 3 if age == 20 * MINUTE + LAST_SCRAPE_AGE_S else 0)
# 5's exporter stopped 20 minutes ago, and 6's has no readings.
jobstats("n3", 0, 5, 0, until=20 * MINUTE)
dcgm("n3", 1, 6, 9223372036854775794)
# 7 has an old exporter, and took its GPU over from the busy 999 an hour ago.
jobstats("n4", 0, None, lambda age: 100 if age > HOUR else 0)
old: dict[str, object] = {"cluster": "aurora", "instance": "n4.example.org:9445", "minor_number": 0}
add("nvidia_gpu_jobId", old, lambda age: 999 if age > HOUR else 7)
# 8 has a MIG slice, whose figure is a ratio.
add("DCGM_FI_PROF_GR_ENGINE_ACTIVE", {"Hostname": "n4", "gpu": 1, "GPU_I_ID": 3, "hpc_job": 8}, 0.25)

for name, samples in lines.items():
    print(f"# TYPE {name} gauge", *samples, sep="\n")
print("# EOF")
