"""A random history in the Unity layout, and its reports worked out with nothing but the standard library.

usage: report_oracle.py write                    prints the history as CSV
       report_oracle.py check CASE < ANSWER.json  fails unless muster's answer has the same figures
"""

import csv
import json
import math
import random
import statistics
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

GIB = 2**30
VRAM_GIB = {"a100": 80, "v100": 16, "l4": 23}
CLASS_ENDS_GIB = [0, 8, 11, 12, 16, 23, 32, 40, 48, 80, math.inf]
# The tests configure every node so.
NODE_CPUS, NODE_MEM_GIB, NODE_GPUS = 32, 256, 4
SINCE = datetime(2025, 1, 20)

Row = dict[str, object]


@dataclass
class Job:
    number: int
    user: str
    account: str
    state: str
    start: datetime
    wait_s: int
    elapsed_s: int
    cpus: int
    mem_gib: int
    gpus: int
    gpu_type: str
    is_array: bool
    asked_gib: int | None
    used_gib: float | None
    effort_pct: int

    @property
    def hours(self) -> float:
        return self.elapsed_s / 3600

    @property
    def gpu_hours(self) -> float:
        return self.gpus * self.hours

    @property
    def cpu_hours(self) -> float:
        return self.cpus * self.hours


def make_job(number: int, rng: random.Random) -> Job:
    gpus, gpu_type = rng.choice([0, 0, 1, 1, 2, 4]), rng.choice(list(VRAM_GIB))
    return Job(
        number=number,
        user=f"u{int(14 * rng.random() ** 2)}",
        account=f"pi_{int(9 * rng.random() ** 2)}",
        state=rng.choice(["COMPLETED"] * 5 + ["TIMEOUT", "FAILED", "CANCELLED"]),
        start=datetime(2025, 1, 1) + timedelta(minutes=rng.randrange(60 * 24 * 60)),
        wait_s=int(math.exp(11 * rng.random())),
        elapsed_s=rng.choice([30, 600, 601, *(rng.randrange(700, 90000) for _ in range(6))]),
        cpus=rng.choice([1, 4, 8, 16, 32]),
        mem_gib=rng.choice([8, 64, 128, 256]),
        gpus=gpus,
        gpu_type=gpu_type,
        is_array=rng.random() < 0.3,
        asked_gib=rng.choice([None, 8, 16]),
        used_gib=rng.choice([None, 0, *(rng.randrange(1, 4 * VRAM_GIB[gpu_type]) * gpus / 4 for _ in range(4))]),
        effort_pct=rng.randrange(1, 100),
    )


def unity_row(job: Job) -> Row:
    return {
        "JobID": job.number,
        "ArrayID": 1 if job.is_array else "",
        "IsArray": job.is_array,
        "User": job.user,
        "Account": job.account,
        "Partition": "gpu" if job.gpus else "cpu",
        "Status": job.state,
        "Constraints": f"[vram{job.asked_gib}, vram48]" if job.asked_gib else "",
        "SubmitTime": job.start - timedelta(seconds=job.wait_s),
        "StartTime": job.start,
        "EndTime": job.start + timedelta(seconds=job.elapsed_s),
        "Elapsed": job.elapsed_s,
        "Nodes": f"n{job.number % 3}",
        "NodeList": f"[n{job.number % 3}]",
        "CPUs": job.cpus,
        "Memory": job.mem_gib * 1024,
        "GPUs": job.gpus or "",
        "GPUType": f"[{job.gpu_type}]" if job.gpus else "",
        "GPUMemUsage": "" if job.used_gib is None else int(job.used_gib * GIB),
        "GPUComputeUsage": "" if job.used_gib is None else job.effort_pct,
        "CPUMemUsage": job.mem_gib * GIB * job.effort_pct // 128,
        "CPUComputeUsage": 100 - job.effort_pct,
    }


_rng = random.Random(5)
JOBS = [make_job(number, _rng) for number in range(1, 901)]
STARTED = [job for job in JOBS if job.start >= SINCE]
KEPT = [job for job in STARTED if job.elapsed_s > 600 and job.state not in ("FAILED", "CANCELLED")]
GPU_JOBS = [job for job in KEPT if job.gpus]


def grouped(jobs: Iterable[Job], key: Callable[[Job], object]) -> dict[object, list[Job]]:
    groups = defaultdict(list)
    for job in jobs:
        groups[key(job)].append(job)
    return groups


def quartiles(values: list[float]) -> list[float | None]:
    return statistics.quantiles(values, method="inclusive") if len(values) > 1 else (values or [None]) * 3


def weighted(pairs: Iterable[tuple[float, float]]) -> float | None:
    pairs = list(pairs)
    return sum(value * weight for value, weight in pairs) / sum(weight for _, weight in pairs) if pairs else None


def wait_rows(jobs: list[Job], column: str, key: Callable[[Job], object]) -> list[Row]:
    rows = []
    for name, group in grouped(jobs, key).items():
        waits = [job.wait_s / 3600 for job in group]
        figures = [statistics.mean(waits), statistics.stdev(waits), min(waits), *quartiles(waits), max(waits)]
        names = ["mean_h", "std_h", "min_h", "p25_h", "median_h", "p75_h", "max_h"]
        rows.append({column: name, "jobs": len(group), **dict(zip(names, figures, strict=True))})
    return rows


def waittime() -> dict[str, list[Row]]:
    dropped = [job for job in STARTED if job.gpus and job not in KEPT]
    return {
        "waittime": wait_rows(GPU_JOBS, "gpu_type", lambda job: job.gpu_type),
        "left_out": [{"jobs": len(dropped), "gpu_hours": sum(job.gpu_hours for job in dropped)}],
    }


def cpu_waittime() -> dict[str, list[Row]]:
    sizes = {1: "1", 4: "3-4", 8: "5-8", 16: "9-16", 32: "17-32"}
    jobs = [job for job in STARTED if not job.gpus and job.elapsed_s > 60]
    return {"waittime": wait_rows(jobs, "size", lambda job: sizes[job.cpus])}


def pi(key: Callable[[Job], str] = lambda job: job.user) -> dict[str, list[Row]]:
    jobs = [job for job in KEPT if job.account == "pi_0"]
    tables = {"gpu": [], "vram": [], "cpu": []}
    for user, own in grouped((job for job in jobs if job.gpus), key).items():
        hours, measured = sum(job.gpu_hours for job in own), [job for job in own if job.used_gib is not None]
        wasted = sum(job.gpu_hours for job in measured if job.used_gib == 0) if measured else None
        tables["gpu"].append(
            {
                "user": user,
                "jobs": len(own),
                "gpu_hours": hours,
                "untouched_gpu_hours": wasted,
                "mean_wait_h": statistics.mean(job.wait_s / 3600 for job in own),
            }
        )
        used = quartiles([job.used_gib for job in measured])
        asked = quartiles([job.asked_gib * job.gpus for job in own if job.asked_gib])
        tables["vram"].append(
            {"user": user, "used_p25_gib": used[0], "used_median_gib": used[1], "req_p75_gib": asked[2]}
        )
    for user, own in grouped(jobs, key).items():
        tables["cpu"].append(
            {
                "user": user,
                "jobs": len(own),
                "cpu_hours": sum(job.cpu_hours for job in own),
                "share_pct": 100 * sum(job.cpu_hours for job in own) / sum(job.cpu_hours for job in jobs),
                "median_cpus": statistics.median(job.cpus for job in own),
                "max_cpus": max(job.cpus for job in own),
                "median_wait_h": statistics.median(job.wait_s / 3600 for job in own),
            }
        )
    weeks = grouped(jobs, lambda job: f"{job.start.date() - timedelta(days=job.start.weekday())}T00:00:00Z")
    tables["trend"] = [{"time": week, "gpu_hours": sum(job.gpu_hours for job in own)} for week, own in weeks.items()]
    return tables


def groups() -> dict[str, list[Row]]:
    hours = {name: sum(job.cpu_hours for job in own) for name, own in grouped(KEPT, lambda job: job.account).items()}
    ranked, total = sorted(hours.values(), reverse=True), sum(hours.values())
    return {
        "groups": [{"account": name, "cpu_hours": own, "share_pct": 100 * own / total} for name, own in hours.items()],
        "concentration": [
            {"share_pct": pct, "groups": next(n for n in range(1, 99) if sum(ranked[:n]) >= total * pct / 100)}
            for pct in (50, 60, 70, 80, 90, 99)
        ],
        "spread": [
            {"measure": "cpu_hours", "std": statistics.stdev(ranked), "p25": quartiles(ranked)[0], "max": ranked[0]},
            {"measure": "gpu_hours", "mean": sum(job.gpu_hours for job in KEPT) / len(hours)},
        ],
    }


def allocated_pct(job: Job) -> float:
    return 100 * job.used_gib / (job.gpus * VRAM_GIB[job.gpu_type])


def efficiency() -> dict[str, list[Row]]:
    measured = [job for job in GPU_JOBS if job.used_gib is not None]
    by_size = grouped(measured, lambda job: next(end for end in CLASS_ENDS_GIB if job.used_gib <= end))
    largest, all_hours = math.ceil(max(job.used_gib for job in measured)), sum(job.gpu_hours for job in measured)
    names = ["0-10%", "10-30%", "30-70%", "over 70%"]
    by_share = grouped(measured, lambda job: names[sum(allocated_pct(job) > end for end in (10, 30, 70))])
    users = []
    for user, own in grouped(KEPT, lambda job: job.user).items():
        seen = [job for job in own if job in measured]
        users.append(
            {
                "user": user,
                "gpu_mem_pct": weighted((allocated_pct(job), job.gpu_hours) for job in seen),
                "req_gpu_mem_pct": weighted(
                    (100 * job.used_gib / (job.asked_gib * job.gpus), job.gpu_hours) for job in seen if job.asked_gib
                ),
                "gpu_pct": weighted((job.effort_pct, job.gpu_hours) for job in seen),
                "cpu_pct": weighted((100 - job.effort_pct, job.cpu_hours) for job in own),
                "mem_pct": weighted((100 * job.effort_pct / 128, job.mem_gib * job.hours) for job in own),
            }
        )
    return {
        "vram": [
            {"vram_gib": min(end, largest), "share_pct": 100 * sum(job.gpu_hours for job in by_size[end]) / all_hours}
            for end in CLASS_ENDS_GIB
        ],
        "classes": [{"used": name, "gpu_hours": sum(job.gpu_hours for job in own)} for name, own in by_share.items()],
        "efficiency": users,
    }


def memory(jobs: list[Job], size: Callable[[Job], float | None], ends: list[float], pct: int) -> dict[str, list[Row]]:
    counts = Counter(job.user for job in jobs)
    busiest = sorted(counts, key=lambda user: (-counts[user], user))[: math.ceil(len(counts) * pct / 100)]
    jobs = [job for job in jobs if size(job) is not None]
    bins, largest = grouped(jobs, lambda job: next(end for end in ends if size(job) <= end)), max(map(size, jobs))
    return {
        "memory": [
            {
                "to_gib": math.ceil(largest) if end == math.inf else end,
                "jobs": len(bins[end]),
                "top_jobs": sum(job.user in busiest for job in bins[end]),
            }
            for end in ends
        ]
    }


def excess(job: Job) -> float:
    return max(job.cpus / NODE_CPUS, job.mem_gib / NODE_MEM_GIB) - job.gpus / NODE_GPUS


def hoarding() -> dict[str, list[Row]]:
    return {
        "hoarding": [
            {
                "user": user,
                "jobs": len(own),
                "blocked_gpu_hours": sum(excess(job) * NODE_GPUS * job.hours for job in own),
                "mem_share_pct": weighted((100 * job.mem_gib / NODE_MEM_GIB, job.hours) for job in own),
            }
            for user, own in grouped((job for job in GPU_JOBS if excess(job) > 0), lambda job: job.user).items()
        ]
    }


def utilization() -> dict[str, list[Row]]:
    """Of February."""
    first, span_h = datetime(2025, 2, 1), 28 * 24

    def inside_h(start: datetime, seconds: int) -> float:
        offset_h = (start - first).total_seconds() / 3600
        return max(min(offset_h + seconds / 3600, span_h) - max(offset_h, 0), 0)

    rows = []
    for gpu_type, own in grouped((job for job in JOBS if job.gpus), lambda job: job.gpu_type).items():
        held = [(job, job.gpus * inside_h(job.start, job.elapsed_s)) for job in own]
        waited = sum(job.gpus * inside_h(job.start - timedelta(seconds=job.wait_s), job.wait_s) for job in own)
        rows.append(
            {
                "gpu_type": gpu_type,
                "held": sum(hours for _, hours in held) / span_h,
                "used_pct": weighted((job.effort_pct, hours) for job, hours in held if job.used_gib is not None),
                "waiting": waited / span_h,
            }
        )
    return {"utilization": rows}


CASES = {
    "waittime": waittime,
    "cpu_waittime": cpu_waittime,
    "pi": pi,
    "pi_aggregate": lambda: pi(lambda _: "(all)"),
    "groups": groups,
    "efficiency": efficiency,
    "used_memory": lambda: memory(GPU_JOBS, lambda job: job.used_gib, CLASS_ENDS_GIB, 10),
    "array_memory": lambda: memory(
        [job for job in GPU_JOBS if job.is_array],
        lambda job: job.gpus * VRAM_GIB[job.gpu_type],
        list(range(16, 321, 16)),
        30,
    ),
    "hoarding": hoarding,
    "utilization": utilization,
}


def same(actual: object, expected: object) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return math.isclose(actual, expected, rel_tol=1e-6, abs_tol=1e-9)
    return actual == expected


def check(case: str) -> None:
    tables = json.load(sys.stdin)["tables"]
    for name, expected in CASES[case]().items():
        key = next(iter(expected[0]))
        actual = {row[key]: row for row in tables[name]}
        assert actual.keys() == {row[key] for row in expected}, f"{name} has the rows {list(actual)}"
        for row in expected:
            assert all(same(actual[row[key]][column], row[column]) for column in row), (name, actual[row[key]], row)


if __name__ == "__main__":
    if sys.argv[1] == "write":
        writer = csv.DictWriter(sys.stdout, list(unity_row(JOBS[0])))
        writer.writeheader()
        writer.writerows(map(unity_row, JOBS))
    else:
        check(sys.argv[2])
