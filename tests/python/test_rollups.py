"""Stored rollups give what a plain scan gives. ROLLUP_SEEDS=N tries that many histories."""

import json
import math
import os
import random
import re
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

SEEDS = range(1, 1 + int(os.environ.get("ROLLUP_SEEDS", "1")))
DAY_S = 86400
FIRST_S, DAYS = 1_759_276_800, 210  # from October 2025, over a new year and two changes of the clocks
NOW_S = FIRST_S + (DAYS + 15) * DAY_S
SECRET = "known-only-to-the-proxy"
HEADER = (
    "JobID|JobIDRaw|Cluster|User|Account|Partition|QOS|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|NodeList|"
    "AllocTRES|ReqTRES|TotalCPU|MaxRSS|TRESUsageInTot|ConsumedEnergyRaw|JobName"
)
UNDATED = "900|900|east|u1|a1|p0|q0|COMPLETED||||700|||cpu=2||||||undated"
ZONES = ["UTC", "America/New_York", "Asia/Kathmandu", "Pacific/Auckland"]
SETTINGS: list[dict[str, Any]] = [
    {},
    {"prices": {"cpu_hour": 0.03, "gpu_types": {"a100": 2.5}, "kwh": 0.2}},
    {
        "prices": {"gpu_hour": 1, "changes": [{"from": "2026-01-20", "gpu_hour": 3}]},
        "gpus": {"models": {"a100": "40G"}},
    },
    {"gpus": {"nodes": {"n[1-2]": "12G"}}},
]
FILTERS = {
    "user": ["u1", "u2,u3"],
    "account": ["a0", "a1,a2"],
    "partition": ["p0", "p1"],
    "qos": ["q0"],
    "state": ["COMPLETED", "REQUEUED,FAILED"],
    "cluster": ["east"],
    "gpu-type": ["a100"],
}
USAGE_KEYS = ["user", "month", "quarter", "year", "gpu-type", "partition,qos", "account,month", "week"]
VIEWS = [
    *(f"report/usage?by={keys}" for keys in USAGE_KEYS),
    *(f"report/efficiency?by={key}" for key in ("user", "account")),
    "report/outcomes?",
    "report/utilization?",
    "report/groups?",
    "report/groups?min-elapsed=7200",
    "report/memory?",
    "report/waittime?",
    "report/summary?",
    "waste?",
    "search?text=1",
    "search?text=sweep-3",
    "search?text=117",
]


def tres(rng: random.Random) -> str:
    a100, v100 = rng.choice([0, 0, 1, 4]), rng.choice([0, 0, 0, 2])
    types = [f"gres/gpu:{name}={count}" for name, count in (("a100", a100), ("v100", v100)) if count]
    gpus = [f"gres/gpu={a100 + v100}", *types] if types else []
    return ",".join([f"cpu={rng.randint(1, 64)}", *gpus, "mem=64G", "node=1"])


def made_up_job(rng: random.Random, number: int) -> list[list[str]]:
    """The rows of each of its runs. A few wait, go on, lost their end, or share an id with an old job."""
    submit, runs = FIRST_S + rng.randrange(DAYS * DAY_S), []
    number = rng.randrange(100, number + 1) if rng.random() < 0.05 else number
    cluster, user, held = rng.choice(["east", "east", "west"]), rng.randrange(6), tres(rng)
    states = [rng.choice(["REQUEUED", "PREEMPTED", "NODE_FAIL"]) for _ in range(rng.choice([0, 0, 0, 0, 1, 2]))]
    for state in [*states, rng.choice(["COMPLETED"] * 5 + ["FAILED", "TIMEOUT", "CANCELLED", "PREEMPTED", "RUNNING"])]:
        start = submit + rng.choice([0, rng.randrange(9000), rng.randrange(9 * DAY_S)])
        elapsed = rng.choice([0, rng.randrange(1200), rng.randrange(DAY_S), rng.randrange(12 * DAY_S)])
        end = start + elapsed + rng.choice([0, 0, 0, 500])
        limit_min = 60 if rng.random() < 0.05 else elapsed // 60 + rng.randrange(1, 3000)
        times = f"{submit}|{start}|{'Unknown' if state == 'RUNNING' else end}|{elapsed}"
        if state == "CANCELLED" and rng.random() < 0.5:
            times = f"{submit}|None|{start}|0"
        account, partition = (user + (rng.random() < 0.1)) % 4, rng.choice(["p0", "p1", "p0,p1"])
        who = f"{cluster}|u{user}|a{account}|{partition}|q{rng.randrange(2)}"
        place, busy = f"{limit_min}|n{rng.randrange(1, 5)}|{held}|{held}", 0 if user == 5 else rng.choice([0, 3, 90])
        energy = rng.choice(["", rng.randrange(10**7)])
        rows = [f"{number}|{number}|{who}|{state}|{times}|{place}||||{energy}|Sweep-{rng.randrange(40)}"]
        if rng.random() < 0.8:
            use = f"{rng.randrange(9)}:00:00|{rng.randint(1, 60)}G|gres/gpumem={busy // 3}G,gres/gpuutil={busy}"
            rows.append(f"{number}.batch|{number}.batch|{who}|{state}|{times}|{place}|{use}||batch")
        runs.append(rows)
        submit = end + rng.choice([0, 0, 3000, 2 * DAY_S])
    return runs


@dataclass
class Site:
    folder: Path
    zone: str = "UTC"
    settings: int = 0
    has_sums: bool = True

    def environment(self) -> dict[str, str]:
        (self.folder / "secret").touch(0o600)
        (self.folder / "secret").write_text(SECRET)
        config = self.folder / f"config-{self.settings}-{self.has_sums}.yaml"
        roles = {"staff": ["sam"], "pis": {"a1": ["u2"]}}
        serve = {"query_limit": "10m", "proxy": {"secret_file": str(self.folder / "secret")}}
        store = {"path": str(self.folder / "store"), "sums_from_runs": 1 if self.has_sums else 10**9}
        config.write_text(json.dumps({**SETTINGS[self.settings], **roles, "serve": serve, "store": store}))
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(NOW_S))
        others = {name: value for name, value in os.environ.items() if name != "MUSTER_STORE"}
        return {**others, "TZ": self.zone, "MUSTER_CONFIG": str(config), "MUSTER_NOW": now}

    def run(self, *words: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(["muster", *words, "--json"], capture_output=True, text=True, env=self.environment())

    def ask(self, *words: str) -> Any:
        done = self.run(*words)
        assert done.returncode == 0, done.stderr
        assert "could not be summed" not in done.stdout, json.loads(done.stdout)["notes"]
        return json.loads(done.stdout)

    def ingest(self, runs: list[list[str]]) -> None:
        (self.folder / "dump.psv").write_text("\n".join([HEADER, *(row for run in runs for row in run), ""]))
        self.ask("ingest", str(self.folder / "dump.psv"))

    def files(self, pattern: str) -> list[Path]:
        named = (self.folder / "store/manifest.json").read_text()
        return [path for path in sorted((self.folder / "store/data").glob(pattern)) if path.name in named]

    @contextmanager
    def serving(self) -> Iterator[str]:
        command = ["muster", "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.environment()) as server:
            try:
                assert server.stdout
                yield next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line)))
            finally:
                server.terminate()


def get(url: str, viewer: str) -> Any:
    request = urllib.request.Request(url, headers={"X-Forwarded-User": viewer, "X-Muster-Proxy-Secret": SECRET})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
        document = json.load(answer)
    return {"tables": document["tables"], "notes": document.get("notes")}


def assert_same(fast: Any, plain: Any, where: str) -> None:
    if isinstance(plain, dict):
        assert fast.keys() == plain.keys(), where
        for key in plain:
            assert_same(fast[key], plain[key], f"{where} {key}")
    elif isinstance(plain, list):
        assert len(fast) == len(plain), where
        for place, (ours, theirs) in enumerate(zip(fast, plain, strict=True)):
            assert_same(ours, theirs, f"{where} {place}")
    elif isinstance(plain, float) and fast is not None:  # sums are added up in another order
        assert math.isclose(fast, plain, rel_tol=1e-9, abs_tol=1e-6), f"{where}: {fast} is not {plain}"
    else:
        assert fast == plain, where


def question(rng: random.Random, view: str) -> tuple[str, str]:
    """A path of the API, and who asks for it."""
    since = FIRST_S + rng.randrange(-20 * DAY_S, 80 * DAY_S)
    span = {"since": since, "until": since + rng.randrange(70 * DAY_S, 200 * DAY_S)}
    times = {end: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)) for end, at in span.items()}
    options = rng.choice([{"all": "true"}, times, times, {"since": times["since"]}, {"until": times["until"]}])
    if "summary" in view:
        options = {"period": "2026-Q1"}
    for name in [] if "search" in view else rng.sample(sorted(FILTERS), rng.choice([0, 0, 0, 1, 1, 2])):
        options[name] = rng.choice(FILTERS[name])
    viewer = rng.choice(["sam", "sam", "sam", "u1", "u2"])
    return f"/api/v1/{view}&{urllib.parse.urlencode(options)}".replace("?&", "?"), viewer


def compare(rng: random.Random, site: Site, views: list[str]) -> None:
    plain = replace(site, has_sums=False)
    with site.serving() as fast_url, plain.serving() as plain_url, ThreadPoolExecutor(2) as both:
        for path, viewer in (question(rng, view) for view in views):
            fast, scanned = both.map(get, [fast_url + path, plain_url + path], [viewer] * 2)
            assert_same(fast, scanned, f"{viewer} asks {path} in {site}:")
    assert_same(site.ask("ingest", "--status")["tables"], plain.ask("ingest", "--status")["tables"], "status:")


def made_up_runs(rng: random.Random) -> list[list[str]]:
    return [run for number in range(100, 500) for run in made_up_job(rng, number)]


@pytest.mark.parametrize("seed", SEEDS)
def test_rollups_give_what_a_scan_gives(seed: int, tmp_path: Path) -> None:
    rng = random.Random(seed)
    runs, views = made_up_runs(rng), rng.sample(VIEWS, len(VIEWS)) + rng.sample(VIEWS, len(VIEWS))
    site = Site(tmp_path, rng.choice(ZONES), rng.randrange(len(SETTINGS)))
    cut = FIRST_S + rng.randrange(60, 150) * DAY_S
    early = [run for run in runs if int(run[0].split("|")[8]) < cut]

    site.ingest(early)
    site.ingest([run for run in runs if run not in early])  # with the later runs of earlier jobs
    compare(rng, site, views[: len(VIEWS)])
    site.ingest([*rng.sample(runs, 40), *made_up_job(rng, 500), [UNDATED]])
    compare(rng, site, views[-6:])
    site.ask("ingest", "--undo", "--yes")
    compare(rng, site, views[-10:-6])
    site = Site(
        tmp_path, rng.choice([zone for zone in ZONES if zone != site.zone]), (site.settings + 1) % len(SETTINGS)
    )
    compare(rng, site, ["report/usage?by=month", "report/efficiency?", "report/utilization?", *views[-13:-10]])
    site.ask("forget", "--user", "u3", "--yes")
    compare(rng, site, views[-18:-13])


def spoil(path: Path) -> None:
    path.write_bytes(path.read_bytes()[:-9])


def test_whole_files_are_not_read_and_rollups_are_never_needed(tmp_path: Path) -> None:
    site = Site(tmp_path)
    site.ingest(made_up_runs(random.Random(0)))
    usage = ["report", "usage", "--all"]
    expected = replace(site, has_sums=False).ask(*usage)["tables"]

    for file in site.files("*-2026-*"):
        spoil(file)
    assert_same(site.ask(*usage)["tables"], expected, "with damaged rollups:")
    site.ingest(made_up_runs(random.Random(0)))  # makes them anew

    spoil(site.files("2026-02-*")[0])
    for report in ("usage", "outcomes", "groups", "efficiency"):
        site.ask("report", report, "--all")
    assert_same(site.ask(*usage)["tables"], expected, "without the runs:")
    assert "is damaged" in replace(site, settings=1).run(*usage).stderr


def test_no_rollup_keeps_a_forgotten_person(tmp_path: Path) -> None:
    site = Site(tmp_path)
    site.ingest([[row.replace("|u3|", "|zq-forget-me|") for row in run] for run in made_up_runs(random.Random(0))])

    def naming() -> list[Path]:
        return [path for path in (tmp_path / "store/data").iterdir() if b"zq-forget-me" in path.read_bytes()]

    assert any(path.name.startswith("usage-") for path in naming())
    site.ask("forget", "--user", "zq-forget-me", "--yes")
    assert not naming()
