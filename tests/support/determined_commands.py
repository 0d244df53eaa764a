"""Routes for determined_master.py that take commands, and run them on this machine."""

import os
import signal
import subprocess
import uuid

CONFIG_KEYS = {"entrypoint", "description", "resources", "environment", "bind_mounts", "work_dir"}
commands = {}


def describe(key):
    description, child = commands[key]
    state = "STATE_RUNNING" if child.poll() is None else "STATE_TERMINATED"
    return {"id": key, "description": description, "state": state, "exitStatus": ""}


def launch(request):
    config = request.body["config"]
    if set(config) - CONFIG_KEYS or config["resources"].get("resource_pool") == "full":
        return 400, request.load("error-400-launch")
    child = subprocess.Popen(config["entrypoint"], env={"PATH": "/usr/bin:/bin"}, cwd="/", start_new_session=True)
    key = str(uuid.uuid4())
    commands[key] = config["description"], child
    return 200, {"command": describe(key), "config": config, "warnings": []}


def kill(request):
    child = commands[request.match[1]][1]
    if child.poll() is None:
        os.killpg(child.pid, signal.SIGKILL)
        child.wait()
    return 200, {"command": describe(request.match[1])}


def add_routes(routes):
    routes.append(("POST", r"/api/v1/commands", launch))
    routes.append(
        ("GET", r"/api/v1/commands", lambda _: (200, {"commands": [describe(key) for key in list(commands)]}))
    )
    routes.append(("POST", r"/api/v1/commands/([^/]+)/kill", kill))
