"""The two ways to ask: the program itself, and a running `muster serve`."""

from __future__ import annotations

import json
import os
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Union

from .answer import Answer, MusterError, UsageError

Scalar = Union[str, int, float, bool, date, "os.PathLike[str]"]
Value = Union[Scalar, Sequence[Scalar], None]

_WRONG_USAGE_STATUS = 2


def _texts(value: Value) -> Iterator[str]:
    if isinstance(value, bool):
        yield "true" if value else "false"
    elif isinstance(value, date):
        yield value.isoformat()
    elif isinstance(value, (str, int, float, os.PathLike)):
        yield str(value)
    elif value is not None:
        for item in value:
            yield from _texts(item)


def _pairs(options: Mapping[str, Value]) -> list[tuple[str, str]]:
    return [(name.rstrip("_").replace("_", "-"), text) for name, value in options.items() for text in _texts(value)]


@dataclass(frozen=True)
class Program:
    """Runs the program, on the machine that has the scheduler or the store."""

    path: str | os.PathLike[str] = "muster"
    timeout_s: float | None = None

    def run(self, command: str, /, *arguments: Value, **options: Value) -> Answer:
        """Options are the command line's: `days_back=7`, `demo=True`, `user=["a", "b"]`, `from_="dir"`."""
        return Answer.from_json(self._call(command, arguments, {**options, "format": "json"}))

    def write(self, command: str, path: str | os.PathLike[str], /, *arguments: Value, **options: Value) -> None:
        """Writes a command's answer to a file whose ending picks the format, as `export` needs."""
        self._call(command, arguments, {**options, "output": path})

    def _call(self, command: str, arguments: Sequence[Value], options: Mapping[str, Value]) -> bytes:
        line = [os.fspath(self.path), *command.split()]
        line += [f"--{name}={text}" for name, text in _pairs(options)]
        line += ["--", *(text for argument in arguments for text in _texts(argument))]
        try:
            done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, timeout=self.timeout_s)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise MusterError(f"cannot run {line[0]}: {error}") from error
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
            kind = UsageError if done.returncode == _WRONG_USAGE_STATUS else MusterError
            raise kind(said[-1].removeprefix("muster: "))
        return done.stdout


@dataclass(frozen=True)
class Server:
    """Asks the HTTP API. The token defaults to MUSTER_TOKEN."""

    url: str
    token: str | None = field(default=None, repr=False)
    timeout_s: float = 60

    def run(self, command: str, /, **options: Value) -> Answer:
        """As Program.run, but arguments go by their names too: `run("who", user="heron")`."""
        route = "/".join(urllib.parse.quote(word, safe="") for word in command.split())
        query = urllib.parse.urlencode(_pairs(options))
        request = urllib.request.Request(f"{self.url.rstrip('/')}/api/v1/{route}?{query}")
        token = self.token or os.environ.get("MUSTER_TOKEN")
        if token:
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urllib.request.urlopen(request, timeout=self.timeout_s) as reply:
                return Answer.from_json(reply.read())
        except urllib.error.HTTPError as error:
            kind = UsageError if error.code in (400, 404) else MusterError
            raise kind(_complaint(error)) from None
        except OSError as error:
            raise MusterError(f"cannot reach {self.url}: {error}") from error


def _complaint(error: urllib.error.HTTPError) -> str:
    try:
        return str(json.load(error)["error"]["message"])
    except (ValueError, KeyError, TypeError):
        return f"HTTP {error.code}: {error.reason}"
