"""Stand-ins for Slurm's commands that answer at once with 100,000 jobs on 5,000 nodes.

They print whatever -O format they are asked for, and keep the text, so that after a first call they
cost no more than cat.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import DATA

JOBS, NODES, RUNNING = 100_000, 5_000, 15_000
NOW = 1_795_000_000
TYPES = ["a100", "h100", "l40s", "v100", "l4"]
REASONS = ["Priority"] * 6 + ["Resources", "QOSGrpNodeLimit", "Dependency", "JobHeldUser"]
FOLDER = DATA / "big-queue"
# muster puts eight random letters after each separator. The kept answers have these bytes in their place.
TAG_PLACES = "".join(map(chr, range(0x10, 0x18)))

Row = dict[str, object]


def jobs(count: int = JOBS, running: int = RUNNING, ran_s: int = 0) -> Iterator[Row]:
    """The first RUNNING of them have run for RAN_S or more."""
    for i in range(count):
        node, runs, user = i % NODES, i < running, i * 7919 % 2000
        kind, gpus = TYPES[node % len(TYPES)], 1 if runs else 1 + i % 4
        reason = "None" if runs else REASONS[i % len(REASONS)]
        yield {
            "JobID": 1_000_000 + i,
            "JobArrayID": 1_000_000 + i,
            "UserName": f"user{user}",
            "Account": f"pi_{user % 200}",
            "QOS": "normal",
            "Partition": "gpu",
            "State": "RUNNING" if runs else "PENDING",
            "Reason": reason,
            "BatchFlag": 1,
            "OverSubscribe": "OK",
            "NumNodes": 1,
            "NumCPUs": 8,
            "NumTasks": 1,
            "NodeList": f"gpu{node:04}" if runs else "",
            "tres-alloc": f"cpu=8,mem=64G,node=1,billing=8,gres/gpu={gpus},gres/gpu:{kind}={gpus}",
            "tres-per-node": f"gres/gpu:{kind}:{gpus}",
            "SubmitTime": NOW - 100_000 + i,
            "StartTime": NOW - ran_s - i if runs else "N/A",
            "EndTime": NOW - i + 86_400 if runs else "N/A",
            "TimeLimit": "1-00:00:00",
            "PriorityLong": JOBS - i,
            "Dependency": f"afterok:{1_000_000 + i % running}(unfulfilled)" if reason == "Dependency" else "(null)",
            "Name": f"train-model-{i % 977}",
        }


def nodes(running: int) -> Iterator[Row]:
    held = running // NODES
    for i in range(NODES):
        kind = TYPES[i % len(TYPES)]
        yield {
            "NodeList": f"gpu{i:04}",
            "Partition": "gpu*",
            "Available": "up",
            "StateComplete": "mixed",
            "CPUsState": f"{8 * held}/{64 - 8 * held}/0/64",
            "Memory": 512_000,
            "AllocMem": 65_536 * held,
            "Gres": f"gpu:{kind}:4(S:0-1)",
            "GresUsed": f"gpu:{kind}:{held}(IDX:0-{held - 1})",
        }


def environment(count: int = JOBS, running: int = RUNNING, ran_s: int = 0) -> dict[str, str]:
    """Makes the stand-ins, and gives the variables that make muster find them."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    version = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    for program in ("squeue", "sinfo", "scontrol", "sacctmgr"):
        script = FOLDER / program
        script.write_text(
            f'#!/bin/bash\n[[ $* == *-O* ]] || exit 0\nformat="$*"\nkept="$0.{version}.$BIG_QUEUE.${{#format}}"\n'
            f'[[ -e $kept ]] || "{sys.executable}" "{Path(__file__).resolve()}" {program} "$@" >"$kept"\n'
            "[[ $format =~ $'\\x1f'([a-z]{8}) ]]\n"
            f'exec tr "{TAG_PLACES}" "${{BASH_REMATCH[1]}}" <"$kept"\n'
        )
        script.chmod(0o755)
    return {"PATH": f"{FOLDER}:{os.environ['PATH']}", "MUSTER_NOW": str(NOW), "BIG_QUEUE": f"{count}-{running}-{ran_s}"}


def main() -> None:
    layout = re.sub("(?<=[\\x1e\\x1f])[a-z]{8}", TAG_PLACES, sys.argv[sys.argv.index("-O") + 1])
    fields = [field.split(":") for field in layout.split(",")]
    count, running, ran_s = map(int, os.environ["BIG_QUEUE"].split("-"))
    for row in jobs(count, running, ran_s) if sys.argv[1] == "squeue" else nodes(running):
        print("".join(f"{row.get(name, 'N/A')}{suffix}" for name, suffix in fields))


if __name__ == "__main__":
    main()
