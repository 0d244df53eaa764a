"""A loopback stand-in for Determined's master, which serves tests/fixtures/determined.

usage: determined_master.py FOLDER [--tls PEM] [ROUTES.py...]

It writes FOLDER/port once it listens, and logs each request to FOLDER/requests.jsonl.
A JSON file in FOLDER takes the place of the fixture of that name. FOLDER/faults.json, read anew
for each request, may hold:

    "page_size": N       the most jobs on a page, whatever the limit
    "shrink": N          the first N jobs end after the first page was served
    PATH: FAULT          an HTTP status, "hang", "cut", "garbage" or "echo"

Each ROUTES.py has a function add_routes(routes) that appends (method, path regex, handler).
A handler takes a Request, and returns (status, JSON value or text).
"""

import argparse
import json
import re
import runpy
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures" / "determined"
TOKEN = "v2.public.EXAMPLE-NOT-A-REAL-TOKEN"
PASSWORD = "Example-pass1"
OPEN_PATHS = ("/api/v1/master", "/api/v1/auth/login")
Answer = tuple[int, Any]


@dataclass
class Request:
    folder: Path
    match: re.Match[str]
    query: dict[str, str]
    body: Any
    faults: dict[str, Any]

    def text(self, name: str) -> str:
        own = self.folder / name
        return (own if own.exists() else FIXTURES / name).read_text(encoding="utf-8")

    def load(self, name: str) -> Any:
        return json.loads(self.text(name + ".json"))


def error(status: int, message: str) -> Answer:
    code = {400: 3, 401: 16, 403: 7, 404: 5, 501: 12}.get(status, 13)
    return status, {"error": {"code": code, "reason": "Error", "error": message}}


def job_queue(request: Request) -> Answer:
    pool = request.query.get("resourcePool", "gpu")
    if pool not in [each["name"] for each in request.load("resource-pools")["resourcePools"]]:
        return error(500, f"cannot find resource pool {pool}")
    pages = ("jobs-v2-gpu-page1", "jobs-v2-gpu-page2", "jobs-v2-cpu")
    jobs = [job for page in pages for job in request.load(page)["jobs"]]
    jobs = [job for job in jobs if (job.get("full") or job["limited"])["resourcePool"] == pool]
    if not request.match[1]:
        jobs = [job["full"] for job in jobs if "full" in job]
    if request.faults.get("shrink") and pool == "gpu":
        served = request.folder / "served"
        jobs = jobs[request.faults["shrink"] :] if served.exists() else jobs
        served.touch()
    offset = int(request.query.get("offset", 0))
    limit = int(request.query.get("limit", 0)) or 100
    if offset > len(jobs):
        return 400, request.load("error-400-offset")
    end = min(offset + min(limit, request.faults.get("page_size", limit)), len(jobs))
    pagination = {"offset": offset, "limit": limit, "startIndex": offset, "endIndex": end, "total": len(jobs)}
    return 200, {"pagination": pagination, "jobs": jobs[offset:end]}


def log_in(request: Request) -> Answer:
    if (request.body["username"], request.body["password"]) != ("otter", PASSWORD):
        return 401, request.load("error-401")
    return 200, request.load("login-response") | {"token": TOKEN}


ROUTES: list[tuple[str, str, Callable[[Request], Answer]]] = [
    ("GET", r"/api/v1/(master|me|users|tasks|agents|resource-pools)", lambda r: (200, r.load(r.match[1]))),
    ("GET", r"/api/v1/job-queues(-v2)?", job_queue),
    ("POST", r"/api/v1/auth/login", log_in),
]


class Handler(BaseHTTPRequestHandler):
    folder: Path

    def answer(self, path: str, query: dict[str, str], body: Any, faults: dict[str, Any]) -> Answer:
        fault = faults.get(path)
        if fault == "hang":
            threading.Event().wait()
        if fault == "garbage":
            return 200, "<html>Sign in</html>"
        if fault == "echo":
            return error(500, f"cannot forward {self.headers['Authorization']}")
        if isinstance(fault, int):
            return error(fault, "made to fail")
        if path not in OPEN_PATHS and self.headers["Authorization"] != f"Bearer {TOKEN}":
            return error(401, "invalid credentials")
        for method, pattern, handler in ROUTES:
            if method == self.command and (match := re.fullmatch(pattern, path)):
                return handler(Request(self.folder, match, query, body, faults))
        return error(501, "Not Implemented")

    def serve(self) -> None:
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        faults_file = self.folder / "faults.json"
        faults = json.loads(faults_file.read_text()) if faults_file.exists() else {}
        entry = {"method": self.command, "path": url.path, "query": query, "body": body}
        with (self.folder / "requests.jsonl").open("a") as log:
            log.write(json.dumps(entry | {"authorization": self.headers["Authorization"]}) + "\n")
        status, value = self.answer(url.path, query, body, faults)
        content = (value if isinstance(value, str) else json.dumps(value)).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if faults.get(url.path) == "cut" else content)

    do_GET = do_POST = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tls")
    parser.add_argument("routes", nargs="*")
    options = parser.parse_intermixed_args()
    for path in options.routes:
        runpy.run_path(path)["add_routes"](ROUTES)
    Handler.folder = options.folder
    server = Server(("127.0.0.1", 0), Handler)
    if options.tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options.tls)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    (options.folder / "port.new").write_text(str(server.server_port))
    (options.folder / "port.new").rename(options.folder / "port")
    server.serve_forever()


if __name__ == "__main__":
    main()
