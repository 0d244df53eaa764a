#!/usr/bin/env python3
"""Made-up histories for the benchmarks. Each is made once, and kept in BENCH_DATA.

usage: data.py JOBS    makes the Unity database and the store of that size, and prints their paths
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from measure import DATA, MUSTER, ROOT

_MAKE_UNITY = """
import sys, duckdb
with duckdb.connect(sys.argv[1]) as connection:
    connection.execute("SET VARIABLE jobs = ?", [int(sys.argv[2])])
    connection.execute(open(sys.argv[3]).read())
"""
_MAKE_EARLIER = """
import sys, duckdb
with duckdb.connect(sys.argv[1]) as connection:
    connection.execute("ATTACH '" + sys.argv[2].replace("'", "''") + "' AS recent (READ_ONLY)")
    connection.execute('''
        CREATE TABLE Jobs AS SELECT * REPLACE (
            NULL::VARCHAR AS UUID, (JobID + $jobs)::INT AS JobID, SubmitTime - to_days($days) AS SubmitTime,
            StartTime - to_days($days) AS StartTime, EndTime - to_days($days) AS EndTime)
        FROM recent.Jobs''', {"jobs": int(sys.argv[3]), "days": int(sys.argv[4])})
"""
HISTORY_DAYS = 730  # of unity-history.sql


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
    subprocess.run([MUSTER, "ingest", source, "--store", store, "--timezone", "UTC"], check=True, stdout=subprocess.DEVNULL)


def unity_store(jobs: int) -> Path:
    """The store that `muster ingest` makes of unity_database(JOBS)."""
    path = DATA / f"store-{jobs}"
    if not path.exists():
        shutil.rmtree(_unfinished(path), ignore_errors=True)
        _ingest(unity_database(jobs), _unfinished(path))
        _unfinished(path).rename(path)
    return path


def long_store(jobs: int, times: int) -> Path:
    """unity_store(JOBS) after earlier years of the same load, so that it is TIMES as long."""
    path, earlier = DATA / f"store-{jobs}-times-{times}", _unfinished(DATA / "earlier.duckdb")
    if not path.exists():
        shutil.copytree(unity_store(jobs), _unfinished(path), symlinks=True, copy_function=os.link, ignore=lambda *_: ["lock"])
        for turn in range(1, times):
            shift = [str(turn * jobs), str(turn * HISTORY_DAYS)]
            subprocess.run([python(), "-c", _MAKE_EARLIER, earlier, unity_database(jobs), *shift], check=True)
            _ingest(earlier, _unfinished(path))
            earlier.unlink()
        _unfinished(path).rename(path)
    return path


def sacct_dump(jobs: int) -> Path:
    """The output of sacct -P, with steps."""
    path = DATA / f"sacct-{jobs}.psv"
    if not path.exists():
        with _unfinished(path).open("wb") as dump:
            subprocess.run([ROOT / "bench/sacct-history", str(jobs)], check=True, stdout=dump, stderr=subprocess.PIPE)
        _unfinished(path).rename(path)
    return path


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit(__doc__)
    print(unity_database(int(sys.argv[1])), unity_store(int(sys.argv[1])), sep="\n")
