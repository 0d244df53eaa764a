"""The Python package as it is installed, on the real program and a real server."""

import datetime
import json
import os
import re
import socket
import subprocess
import time
from pathlib import Path

import muster
import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[2]
TOKEN = "a-token-for-this-test"


def test_it_is_installed_with_its_types():
    assert ROOT not in Path(muster.__file__).parents
    assert Path(muster.__file__).with_name("py.typed").exists()


def test_rows_are_the_command_lines():
    printed = subprocess.check_output(["muster", "who", "heron", "dingo", "--demo", "--json"])
    answer = muster.run("who", "heron", "dingo", demo=True, limit=None)
    assert answer.rows() == json.loads(printed)["tables"]["holders"]
    assert answer.rows("totals")[0]["gpus"] == 176
    assert answer.notes[0].startswith("Demo")


def test_frames_keep_unknown_apart_from_zero(tmp_path):
    dump = tmp_path / "a dump.psv"
    dump.write_text("JobID|User|Start|Elapsed|AllocCPUS\n1|heron|2025-01-06T08:00:00|02:00:00|3\n")
    frame = muster.run("report usage", db=dump, since=datetime.date(2025, 1, 1), user=["heron", "otter"]).frame()
    assert (frame.cpu_hours[0], str(frame.jobs.dtype)) == (6, "Int64")
    assert frame.gpu_hours.isna().all()
    nobody = muster.run("jobs", demo=True, user="nobody").frame()
    assert nobody.empty and str(nobody.submit_time.dt.tz) == "UTC"


def test_failures_raise():
    with pytest.raises(muster.UsageError, match="did you mean '--account'"):
        muster.run("who", acount="x")
    with pytest.raises(muster.MusterError, match="absent.psv"):
        muster.run("report usage", db="absent.psv")
    with pytest.raises(muster.MusterError, match="cannot run"):
        muster.Program("./no-such-program").run("who")
    with pytest.raises(muster.UsageError, match="it has: holders"):
        muster.run("who", demo=True).rows("holder")


@pytest.fixture
def url(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = ["muster", "serve", "--demo", "--listen", f"127.0.0.1:{port}"]
    with subprocess.Popen(line, env={**os.environ, "MUSTER_TOKEN": TOKEN}) as server:
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def test_the_api_gives_the_same_and_raises_too(url):
    options = {"by": "account", "days_back": 7}
    server = muster.Server(url, TOKEN)
    assert server.run("report usage", **options).rows() == muster.run("report usage", demo=True, **options).rows()
    with pytest.raises(muster.UsageError, match="gpu-type"):
        server.run("who", by="gputype")
    with pytest.raises(muster.MusterError, match="token"):
        muster.Server(url, "wrong").run("who")


def test_the_examples_in_the_manual_run():
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    *statements, last = code.strip().splitlines()
    names = {}
    exec("\n".join(statements), names)
    assert eval(last, names) > 0


def test_the_notebook_runs_and_draws():
    notebook = nbformat.read(ROOT / "examples/gpu-analysis.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 5
