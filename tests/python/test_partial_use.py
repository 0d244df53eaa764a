"""Random jobs whose true use is known, recorded in the partial ways that Slurm has.

No advice may be below the true need, and no busy job may be flagged.
"""

import itertools
import json
import random
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

HOUR = 3600
JOB_START = 1_770_000_000
HOURS, NODE_CPUS, NODE_GIB = 12, 32, 256
COLUMNS = "JobID User State Start End ElapsedRaw NodeList NTasks AllocTRES TotalCPU MaxRSS TRESUsageInTot".split()


@dataclass
class Work:
    """Processes that ran from one hour to another, with the GiB of their one task on each node."""

    first: int
    last: int
    gib: dict[int, int]
    cores: int  # busy on each of those nodes
    gpu_gib: int  # on each of those nodes
    step: str | None  # None for ranks that were started by ssh


@dataclass
class Job:
    number: int
    nodes: int
    gpus: int  # on each node
    is_busy: bool
    loses_total_cpu: bool
    shows_last_gpu: bool  # which stood idle
    work: list[Work] = field(default_factory=list)

    def need(self, amount: Any) -> int:
        """The most of something that any node held in any hour."""
        return max(
            sum(amount(work, node) for work in self.work if node in work.gib and work.first <= hour < work.last)
            for node in range(self.nodes)
            for hour in range(HOURS)
        )

    def mean_cores(self) -> float:
        return sum(work.cores * len(work.gib) * (work.last - work.first) for work in self.work) / HOURS


def made_up_job(rng: random.Random, number: int) -> Job:
    is_busy = rng.random() < 0.5
    job = Job(number, rng.choice([1, 1, 2, 4]), rng.choice([0, 4]), is_busy, rng.random() < 0.3, rng.random() < 0.4)
    lanes = rng.choice([1, 2, 4])  # that run side by side
    launch = rng.choice(["srun", "srun", "ssh", "ssh after a probe", "mpirun"])
    least, most = (0.7, 0.9) if is_busy else (0.03, 0.4)

    def share(whole: int, parts: int = 1) -> int:
        return max(1, round(whole * rng.uniform(least, most) / parts))

    def add(first: int, last: int, nodes: Any, parts: int, step: str | None) -> None:
        gib = {node: share(NODE_GIB, parts) for node in nodes}
        if gib:
            gpu_gib = share(40 * job.gpus, parts) if job.gpus else 0
            job.work.append(Work(first, last, gib, share(NODE_CPUS, parts), gpu_gib, step))

    if launch == "srun":
        job.work.append(Work(0, HOURS, {0: 1}, 0, 0, "batch"))
        for _ in range(lanes):
            cuts = [0, *sorted(rng.sample(range(1, HOURS), rng.randrange(3))), HOURS]
            groups = [range(job.nodes)] if rng.random() < 0.6 else [[node] for node in range(job.nodes)]
            for first, last in itertools.pairwise(cuts):
                for nodes in groups:
                    add(first, last, nodes, lanes, str(len(job.work) - 1))
        return job
    add(0, HOURS, [0], 1, "batch")
    add(0, HOURS, range(1, job.nodes), 1, "0" if launch == "mpirun" else None)
    if launch == "ssh after a probe":
        job.work.append(Work(0, 0, dict.fromkeys(range(job.nodes), 0), 0, 0, "0"))
    return job


def clock(seconds: int) -> str:
    return f"{seconds // HOUR}:{seconds % HOUR // 60:02}:{seconds % 60:02}"


def rows_of(job: Job) -> list[dict[str, object]]:
    def place(first: int, last: int, nodes: Any) -> dict[str, object]:
        return {
            "State": "COMPLETED",
            "Start": JOB_START + first * HOUR,
            "End": JOB_START + last * HOUR,
            "ElapsedRaw": (last - first) * HOUR,
            "NodeList": ",".join(f"n{node}" for node in nodes),
        }

    steps, total_s = [], 0
    for work in (work for work in job.work if work.step):
        cpu_s = work.cores * len(work.gib) * (work.last - work.first) * HOUR
        total_s += cpu_s
        gpu_gib = 0 if job.shows_last_gpu else work.gpu_gib * len(work.gib)
        gpu_use = f",gres/gpumem={gpu_gib}G,gres/gpuutil={90 if gpu_gib else 0}" if job.gpus else ""
        steps.append(
            place(work.first, work.last, work.gib)
            | {
                "JobID": f"{job.number}.{work.step}",
                "NTasks": len(work.gib),
                "AllocTRES": f"node={len(work.gib)}",
                "TotalCPU": clock(0 if job.loses_total_cpu else cpu_s),
                "MaxRSS": f"{max(work.gib.values())}G",
                "TRESUsageInTot": f"cpu={clock(cpu_s)},mem={sum(work.gib.values())}G{gpu_use}",
            }
        )
    gpus = f"gres/gpu:a40={job.gpus * job.nodes}," if job.gpus else ""
    own = place(0, HOURS, range(job.nodes)) | {
        "JobID": job.number,
        "User": f"{'busy' if job.is_busy else 'slack'}{job.number % 3}",
        "AllocTRES": f"cpu={NODE_CPUS * job.nodes},{gpus}mem={NODE_GIB * job.nodes}G,node={job.nodes}",
        "TotalCPU": clock(0 if job.loses_total_cpu else total_s),
    }
    return [own, *steps]


def muster(*words: object) -> Any:
    done = subprocess.run(["muster", *map(str, words), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)["tables"]


@pytest.mark.parametrize(
    ("seed", "left_out"),
    [(1, ""), (2, "Start End"), (3, "NodeList"), (4, "Start End ElapsedRaw NodeList"), (5, "MaxRSS")],
)
def test_no_advice_is_below_the_need_and_no_busy_job_is_flagged(seed: int, left_out: str, tmp_path: Path) -> None:
    rng = random.Random(seed)
    jobs = {str(number): made_up_job(rng, number) for number in range(1, 200)}
    lines = ["|".join(COLUMNS)]
    for job in jobs.values():
        for place, row in enumerate(rows_of(job)):
            blank = left_out.split() if place else []
            if "ElapsedRaw" in blank and row["Start"] == row["End"]:
                blank = [column for column in blank if column != "ElapsedRaw"]  # or nothing could tell a probe
            lines.append("|".join("" if column in blank else str(row.get(column, "")) for column in COLUMNS))
    dump = tmp_path / "dump.psv"
    dump.write_text("\n".join([*lines, ""]))

    advice = muster("job", *jobs, "--db", dump)["advice"]
    findings = muster("waste", "--all", "--db", dump, "--table", "jobs")["jobs"]
    assert len(advice) > 20 and len(findings) > 5
    for row in advice + findings:
        job, option = jobs[row["id"]], row["option"] or ""
        amount = int(re.sub(r"\D", "", option) or 0)
        if option.startswith("--mem="):
            assert amount >= job.need(lambda work, node: work.gib[node]), (row, job)
        if option.startswith("--cpus-per-task="):
            assert amount * job.nodes >= job.mean_cores(), (row, job)
        assert not option.startswith("remove"), (row, job)
    assert [row for row in findings if jobs[row["id"]].is_busy] == []
