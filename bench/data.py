#!/usr/bin/env python3
"""Made-up histories for the benchmarks. Each is made once, and kept in BENCH_DATA.

usage: data.py JOBS    makes the Unity database and the store of that size, and prints their paths
"""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from measure import DATA, MUSTER, ROOT

_MAKE_UNITY = """
import sys, duckdb
with duckdb.connect(sys.argv[1]) as connection:
    connection.execute("SET VARIABLE jobs = ?", [int(sys.argv[2])])
    connection.execute(open(sys.argv[3]).read())
"""
_BARE_SCAN = """
import sys, duckdb
query = "SELECT account, count(*), sum(cpus * elapsed_s), sum(gpus * elapsed_s) FROM '%s' GROUP BY account"
duckdb.connect(config={"threads": int(sys.argv[2])}).execute(query % sys.argv[1].replace("'", "''")).fetchall()
"""


def python() -> Path:
    """An interpreter that has duckdb and pandas."""
    tools = subprocess.run([ROOT / "scripts/python-tools"], check=True, stdout=subprocess.PIPE, text=True)
    return Path(tools.stdout.strip()) / "bin/python"


def _unfinished(path: Path) -> Path:
    """Where PATH is made, so that an interrupted run leaves nothing under its name."""
    DATA.mkdir(parents=True, exist_ok=True)
    return path.with_name(f"unfinished-{os.getpid()}-{path.name}")


def unity_database(jobs: int) -> Path:
    """A DuckDB file in the Unity layout, covering the two years before the day it was made."""
    path = DATA / f"unity-{jobs}.duckdb"
    if not path.exists():
        script = ROOT / "bench/unity-history.sql"
        subprocess.run([python(), "-c", _MAKE_UNITY, _unfinished(path), str(jobs), script], check=True)
        _unfinished(path).rename(path)
    return path


def _ingest(source: Path, store: Path) -> None:
    command: list[str | Path] = [MUSTER, "ingest", source, "--store", store, "--timezone", "UTC"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env={**os.environ, "TZ": "UTC"})


def _summed(store: Path) -> Path:
    """An ingest that brings nothing new still makes the rollups that this build would."""
    _ingest(min((store / "runs").iterdir(), key=lambda file: file.stat().st_size), store)
    return store


def unity_store(jobs: int) -> Path:
    """The store that `muster ingest` makes of unity_database(JOBS)."""
    path = DATA / f"store-{jobs}"
    if not path.exists():
        shutil.rmtree(_unfinished(path), ignore_errors=True)
        _ingest(unity_database(jobs), _unfinished(path))
        _unfinished(path).rename(path)
    return _summed(path)


def copy_store(store: Path, copy: Path) -> None:
    """Its files never change, and so are only linked."""
    shutil.copytree(store, copy, symlinks=True, copy_function=os.link, ignore=lambda *_: ["lock"])


def long_store(jobs: int, times: int) -> Path:
    """unity_store(JOBS) after earlier years of the same load, so that it is TIMES as long."""
    path = DATA / f"store-{jobs}-times-{times}"
    if not path.exists():
        copy_store(unity_store(jobs), _unfinished(path))
        subprocess.run([python(), ROOT / "bench/earlier-years", _unfinished(path), str(times)], check=True)
        _unfinished(path).rename(path)
    return _summed(path)


def environment(jobs: int) -> dict[str, str]:
    """Sets the clock to the day on which the history was made, however long ago that was."""
    made = datetime.fromtimestamp(unity_database(jobs).stat().st_mtime, UTC)
    return {"TZ": "UTC", "MUSTER_NOW": f"{made:%Y-%m-%d}T12:00:00Z", "MUSTER_CONFIG": os.devnull}


def bare_scan(store: Path) -> list[str | Path]:
    """The yardstick: a process that has DuckDB sum all of the store's hours by account."""
    return [python(), "-c", _BARE_SCAN, store / "runs/*.parquet", str(min(os.cpu_count() or 1, 4))]


def sacct_dump(jobs: int) -> Path:
    """The output of sacct -P, with steps."""
    path = DATA / f"sacct-{jobs}.psv"
    if not path.exists():
        with _unfinished(path).open("wb") as dump:
            subprocess.run([ROOT / "bench/sacct-history", str(jobs)], check=True, stdout=dump, stderr=subprocess.PIPE)
        _unfinished(path).rename(path)
    return path


def sacct_store(jobs: int) -> Path:
    path = DATA / f"sacct-store-{jobs}"
    if not path.exists():
        _ingest(sacct_dump(jobs), _unfinished(path))
        _unfinished(path).rename(path)
    return path


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    print(unity_database(int(sys.argv[1])), unity_store(int(sys.argv[1])), sep="\n")
