"""Stands in for squeue, sinfo and scontrol: prints made-up rows in whatever -O format is asked.

usage: slurm_stand_in.py squeue|sinfo ROWS.json ARGUMENT...
Like the real ones, it cuts a field without a suffix to 20 columns.
"""

import json
import sys

DEFAULTS = {
    "squeue": {
        "UserName": "heron",
        "Account": "vision",
        "QOS": "normal",
        "Partition": "gpu",
        "State": "RUNNING",
        "BatchFlag": "1",
        "OverSubscribe": "OK",
        "NumNodes": "1",
        "NumCPUs": "1",
        "NumTasks": "1",
        "NodeList": "",
        "Name": "job",
    },
    "sinfo": {
        "Partition": "gpu*",
        "Available": "up",
        "StateComplete": "mixed",
        "CPUsState": "1/15/0/16",
        "Memory": "128000",
        "AllocMem": "1024",
    },
}

program, path, *arguments = sys.argv[1:]
fields = [field.partition(":") for field in arguments[arguments.index("-O") + 1].split(",")]
with open(path, encoding="utf-8", errors="surrogateescape") as file:
    rows = json.load(file)
for row in rows:
    row = {**DEFAULTS[program], "JobArrayID": row.get("JobID"), **row}
    values = [(str(row.get(name, "N/A")), colon, suffix) for name, colon, suffix in fields]
    line = "".join(value + suffix if colon else f"{value:20.20}" for value, colon, suffix in values)
    sys.stdout.buffer.write(line.encode(errors="surrogateescape") + b"\n")
