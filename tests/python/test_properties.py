"""Seeded properties of the whole program, on made-up inputs."""

import json
import math
import random
import subprocess

import pytest

SEEDS = [1, 2]
HEADER = "JobID|JobIDRaw|User|Account|Partition|QOS|State|Submit|Start|End|ElapsedRaw|AllocTRES|JobName"


def muster(*words):
    done = subprocess.run(["muster", *map(str, words), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)["tables"]


def made_up_runs(rng):
    """Rows of sacct, with requeues, arrays and mixed GPU types, and the GPU seconds that they hold."""
    rows, gpu_s = [], 0
    for job in range(1, 150):
        submit = 1_750_000_000 + rng.randrange(90 * 86400)
        who = f"u{rng.randrange(9)}|a{rng.randrange(4)}|p{rng.randrange(3)}|q{rng.randrange(2)}"
        name = rng.choice([str(job), f"{job}_{rng.randrange(5)}"])
        for state in ["REQUEUED"] * rng.choice([0, 0, 0, 1, 2]) + [rng.choice(["COMPLETED", "FAILED", "TIMEOUT"])]:
            start, elapsed = submit + rng.randrange(9000), rng.randrange(1, 400_000)
            a100, v100 = rng.choice([0, 0, 1, 4]), rng.choice([0, 0, 2])
            gres = f",gres/gpu={a100 + v100},gres/gpu:a100={a100},gres/gpu:v100={v100}" if a100 + v100 else ""
            times = f"{submit}|{start}|{start + elapsed}|{elapsed}"
            rows.append(f"{name}|{job}|{who}|{state}|{times}|cpu={rng.randint(1, 64)}{gres},node=1|x")
            gpu_s += (a100 + v100) * elapsed
            submit = start + elapsed
    return rows, gpu_s


def write_dump(path, rows):
    path.write_text("\n".join([HEADER, *rows, ""]))
    return path


@pytest.mark.parametrize("seed", SEEDS)
def test_totals_are_the_same_by_every_key(seed, tmp_path):
    rows, gpu_s = made_up_runs(random.Random(seed))
    dump = write_dump(tmp_path / "dump.psv", rows)
    for key in ("user", "account", "gpu-type", "month"):
        tables = muster("report", "usage", "--all", "--by", key, "--db", dump)
        assert tables["totals"][0]["jobs"] == 149
        assert math.isclose(sum(row["gpu_hours"] for row in tables["usage"]), gpu_s / 3600)
        assert math.isclose(sum(row["cpu_hours"] for row in tables["usage"]), tables["totals"][0]["cpu_hours"])


def test_live_totals_are_the_same_by_every_key():
    for key in ("user", "account", "qos", "partition", "gpu-type"):
        tables = muster("who", "--demo", "--by", key)
        assert sum(row["gpus"] for row in tables["holders"]) == tables["totals"][0]["gpus_held"]


@pytest.mark.parametrize("seed", SEEDS)
def test_order_and_repetition_of_ingests_change_nothing(seed, tmp_path):
    rng = random.Random(seed)
    rows, _ = made_up_runs(rng)
    pieces = [rows[:80], rows[60:], rng.sample(rows, 50)]
    rng.shuffle(pieces)
    dumps = [write_dump(tmp_path / f"{n}.psv", rng.sample(piece, len(piece))) for n, piece in enumerate(pieces)]
    muster("ingest", "--store", tmp_path / "once", write_dump(tmp_path / "whole.psv", rows))
    muster("ingest", "--store", tmp_path / "pieces", *dumps, dumps[0])
    listing = "SELECT id, state, submit_time, elapsed_s, cpus, gpus FROM jobs ORDER BY ALL"
    once, in_pieces = (muster("sql", listing, "--store", tmp_path / name) for name in ("once", "pieces"))
    assert once == in_pieces
    assert len(next(iter(once.values()))) == len(rows)
