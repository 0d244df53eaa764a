"""Any muster command's tables as lists of dicts or pandas frames.

import muster
muster.run("who").rows()
muster.run("report usage", by="account", days_back=90).frame()
muster.Server("http://localhost:8501", token).run("nodes").rows()
"""

from .answer import Answer, MusterError, Row, UsageError
from .clients import Program, Server, Value

__all__ = ["Answer", "MusterError", "Program", "Row", "Server", "UsageError", "Value", "run"]


def run(command: str, /, *arguments: Value, **options: Value) -> Answer:
    """Runs a command through the `muster` on PATH; see Program.run."""
    return Program().run(command, *arguments, **options)
