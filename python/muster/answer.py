"""What a command answers, and how it can fail."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]

_SCHEMA = 1
_DTYPES = {
    "count": "Int64",
    "bytes": "Int64",
    "seconds": "Int64",
    "number": "float64",
    "percent": "float64",
    "boolean": "boolean",
}


class MusterError(Exception):
    """The command failed; the message is muster's own."""


class UsageError(MusterError):
    """The command, an option or a value was wrong."""


@dataclass(frozen=True)
class Answer:
    """A command's JSON. Unknown values are None, never 0."""

    command: str
    generated_at: str
    notes: list[str]
    tables: dict[str, list[Row]] = field(repr=False)
    charts: list[dict[str, Any]] = field(repr=False)
    column_types: dict[str, dict[str, str]] = field(repr=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> Answer:
        try:
            whole = json.loads(text)
            if whole["schema"] != _SCHEMA:
                raise MusterError(f"the answer has schema {whole['schema']}; upgrade this package")
            blocks = [block for section in whole["sections"] for block in section["blocks"] if "table" in block]
            types = {block["table"]: {c["name"]: c["type"] for c in block["columns"]} for block in blocks}
            return cls(whole["command"], whole["generated_at"], whole["notes"], whole["tables"], whole["charts"], types)
        except (ValueError, KeyError, TypeError) as error:
            raise MusterError(f"the answer is not muster's JSON: {text[:80]!r}") from error

    def _table_name(self, table: str | None) -> str:
        name = table or next(iter(self.tables), "")
        if name not in self.tables:
            raise UsageError(f"'{self.command}' has no table '{name}'; it has: {', '.join(self.tables) or 'none'}")
        return name

    def rows(self, table: str | None = None) -> list[Row]:
        """The rows of a table, by default the main one."""
        return self.tables[self._table_name(table)]

    def frame(self, table: str | None = None) -> pandas.DataFrame:
        """The same as a frame, with times in UTC and whole numbers that can be missing. Needs pandas."""
        import pandas

        name = self._table_name(table)
        types = self.column_types[name]
        frame = pandas.DataFrame(self.tables[name], columns=list(types), dtype=object)
        for column, kind in types.items():
            if kind == "time":
                frame[column] = pandas.to_datetime(frame[column], utc=True)
            elif kind in _DTYPES:
                frame[column] = frame[column].astype(pandas.api.types.pandas_dtype(_DTYPES[kind]))
        return frame
