"""Prints the names that scripts rely on, one on each line, for the `muster` on PATH.

usage: interface.py OPENAPI_JSON
"""

import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

# Between them, these give every table. Each runs with --demo.
ANSWERS = """
who
who --by account
jobs
jobs --days-back 2
nodes
status --gpus 2
why --all-users
why --gpus 8
ingest
ingest --status
report usage
report waittime
report pi --account vision --vram
report groups
report efficiency
report efficiency --by job --limit 1
report memory
report hoarding
report utilization
report outcomes
job 900001
search vis
waste --days-back 20
waste --list-rules
outreach --days-back 20
outreach log
outreach effect
submit --like 900001 -- true
batch list
batch show
batch cancel
batch retry
plot 900001 900002
plot --list-metrics
doctor
"""


def muster(*words):
    return subprocess.run(["muster", *words], check=True, capture_output=True, text=True).stdout


def manual_entries(page):
    """The term and the text of each entry of a man page."""
    return re.findall(r"^\.TP\n\.B\n(.*)\n(.*)", page.read_text().replace("\\-", "-"), re.MULTILINE)


def options_and_keys():
    with tempfile.TemporaryDirectory() as folder:
        muster("manual", "--out-dir", folder)
        for page in Path(folder).glob("man1/muster-*.1"):
            command = page.stem.removeprefix("muster-")
            yield f"command {command}"
            for term, text in manual_entries(page):
                spellings = term + " " + "".join(re.findall(r"; also (--.*)", text))
                if term.startswith("-"):
                    for option in re.findall(r"(?<![\w\[-])--?[A-Za-z][\w-]*", spellings):
                        yield f"option {command} {option}"
        for key, _ in manual_entries(Path(folder) / "man5/muster-config.5"):
            yield f"key {key}"


def columns():
    for line in ANSWERS.strip().splitlines():
        first, _, program = line.partition(" -- ")
        words, rest = [*shlex.split(first), "--demo"], ["--", program] if program else []
        for table, rows in json.loads(muster(*words, "--json", *rest))["tables"].items():
            names = rows[0] if rows else muster(*words, "--csv", "--table", table, *rest).strip().split(",")
            yield from (f"column {line}: {table}.{name}" for name in names)
    for layout in ("muster", "unity"):
        heading = muster("export", "--demo", "--days-back", "1", "--layout", layout).splitlines()[0]
        yield from (f"column export --layout {layout}: {name}" for name in heading.split(","))


def routes():
    for path, methods in json.loads(Path(sys.argv[1]).read_text())["paths"].items():
        yield f"route {path}"
        yield from (f"route {path} {each['name']}" for each in methods["get"].get("parameters", []) if "name" in each)


for entry in sorted({*options_and_keys(), *columns(), *routes()}):
    print(entry)
