"""What the benchmarks share: timing whole processes, and judging figures against targets."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MUSTER = Path(os.environ.get("MUSTER_BUILD", ROOT / "build")) / "muster"
DATA = Path(os.environ.get("BENCH_DATA", MUSTER.parent / "bench"))

_missed: list[str] = []


@dataclass
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float = 0


def measure(command: Sequence[str | Path], runs: int = 5, env: Mapping[str, str] | None = None) -> Cost:
    """The median wall and CPU time, and the largest resident memory, of a command, which must succeed."""
    times, cpu_times, peak_kb = [], [], 0
    for _ in range(runs):
        started = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env={**os.environ, **(env or {})}
        )
        assert child.stderr
        said = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - started)
        cpu_times.append(usage.ru_utime + usage.ru_stime)
        peak_kb = max(peak_kb, usage.ru_maxrss)
        if status:
            sys.exit(f"{' '.join(map(str, command))} failed: {said.decode(errors='replace')}")
    return Cost(statistics.median(times), peak_kb * 1024 / 1e6, statistics.median(cpu_times))


def side_by_side(*commands: Sequence[str | Path], runs: int, env: Mapping[str, str] | None = None) -> list[Cost]:
    """Measures the commands in turns, so that a slow spell of the machine leaves their ratios alone."""
    turns = [[measure(command, 1, env) for command in commands] for _ in range(runs + 1)][1:]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for costs in zip(*turns, strict=True)
    ]


def judge(what: str, figure: float, unit: str, at_most: float | None = None, at_least: float | None = None) -> None:
    """Prints a figure beside its target, if it has one."""
    met = (at_most is None or figure <= at_most) and (at_least is None or figure >= at_least)
    target = f"at most {at_most:g}" if at_most is not None else f"at least {at_least:g}" if at_least else ""
    verdict = ("ok" if met else "MISSED") if target else ""
    print(f"{what:<62} {figure:>9.3f} {unit:<3} {target:<14} {verdict}", flush=True)
    if not met:
        _missed.append(what)


def finish() -> None:
    sys.exit(1 if _missed else 0)
