"""Records from CSV, Excel and JSON files."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from simulations.files import DEEPEST, LARGEST_FILE, Unreadable, is_json, json_values, text_of
from simulations.sandbox.columns import AS_TEXT, WAYS, Ambiguous, typed_columns, unguarded
from simulations.sandbox.records import Record
from simulations.spec import as_text
from simulations.tables import MOST_ROWS, Sheet, is_workbook, read_sheets, unfenced

Given = list[Record] | dict[str, Record]
Answers = Mapping[str, str]  # how to read what is ambiguous: see `columns.WAYS`

_JSON_LINES = (".jsonl", ".ndjson")
_WRAPPERS = {"data", "items", "records", "results", "rows", "value"}
_DOTTED = re.compile(rf"[^.\s]([^.]*[^.\s])?(\.\w([^.]*[^.\s])?){{1,{DEEPEST // 2}}}")
_SHAPE = "Records are a list, or a mapping by key, of mappings of fields to values."


class Lined(list[Record]):
    """Records that know their lines in a file, for messages."""

    def __init__(self, records: list[Record], lines: list[int]) -> None:
        super().__init__(records)
        self.lines = lines


@dataclass(frozen=True)
class FoundCollection:
    """One collection in a file."""

    name: str  # empty where the file holds just this one
    read: Callable[[Answers], Given]


def read_parts(source: bytes, file_name: str) -> list[FoundCollection]:
    text = "" if is_workbook(source) else unfenced(text_of(source))
    if not (is_json(text) or (text.strip() and file_name.endswith((".json", *_JSON_LINES)))):
        sheets = read_sheets(source)
        return [
            FoundCollection(s.name if sheets[1:] else "", partial(_from_sheet, s)) for s in sheets
        ]
    lines, values = [], []
    for line, value in json_values(text):
        lines.append(line)
        values.append(value)
        _check_count(values)
    if values[1:] or (file_name.endswith(_JSON_LINES) and isinstance(values[0], dict)):
        found = {"": Lined(values, lines)}
    else:
        found = _collections_in(values[0])
    return [FoundCollection(name, partial(_from_json, given)) for name, given in found.items()]


def read_beside(folder: Path | None, file: object, collection: object) -> Given:
    """`file` is a path, or a mapping of `path` and any of `sheet` and the keys of `WAYS`."""
    if folder is None:
        raise ValueError("Only the command line reads a file. Here, give the records themselves.")
    options = _options(file)
    path = folder / options["path"]
    try:
        parts = read_parts(_bytes_of(path), path.name.lower())
        return _part_named(parts, options.get("sheet") or str(collection)).read(options)
    except Ambiguous as doubt:
        ways = "; ".join(
            f"`{doubt.question}: {way}` gives {as_text(v)}" for way, v in doubt.choices.items()
        )
        example = (
            f"file: {{path: {options['path']}, {doubt.question}: {next(iter(doubt.choices))}}}"
        )
        raise ValueError(f"{path.name}: {doubt} {ways}. Choose like this: {example}") from None
    except Unreadable as error:
        raise ValueError(f"{path.name}: {error}") from None


def keyed(given: Any, key: str) -> tuple[str, dict[str, Record]]:
    """Records by key, and the field that holds it: the one named, or else the first."""
    if not _holds_records(given):
        raise ValueError(_SHAPE)
    if isinstance(given, dict):
        return key, given
    fields = fields_of(given)
    key = key or next(iter(fields), "")
    if fields and key not in fields:
        raise ValueError(f"No record has a field {key}. They have {', '.join(fields[:20])}.")
    records: dict[str, Record] = {}
    for at, row in enumerate(given):
        place = f"line {given.lines[at]}" if isinstance(given, Lined) else f"record {at + 1}"
        if row.get(key) in (None, ""):
            raise ValueError(f"There is no {key} in {place}, and that is what tells records apart.")
        if records.setdefault(text := as_text(row[key]), row) is not row:
            raise ValueError(
                f"Two records have {key} {text}, the second in {place}. Remove one, or choose "
                "another field."
            )
    return key, records


def fields_of(given: Given) -> list[str]:
    rows = given.values() if isinstance(given, dict) else given
    return list({name: None for row in rows for name in row})


def _options(file: object) -> dict[str, str]:
    options: dict[str, Any] = file if isinstance(file, dict) else {"path": file}
    known = {"path", "sheet", *WAYS}
    if "path" not in options or not all(
        k in known and isinstance(options[k], str) for k in options
    ):
        raise ValueError(f"Give a file's path, or a mapping of path, sheet, {', '.join(WAYS)}.")
    for question, ways in WAYS.items():
        if options.get(question, AS_TEXT) not in (*ways, AS_TEXT):
            raise ValueError(f"{question} should be {', '.join(ways)} or {AS_TEXT}.")
    return options


def _bytes_of(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable(f"There is no such file in {path.parent.resolve()}.")
        with path.open("rb") as file:
            return file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise Unreadable(f"{error.strerror}.") from None


def _part_named(parts: list[FoundCollection], name: str) -> FoundCollection:
    for part in sorted(parts, key=lambda part: part.name != name):
        if part.name.strip().casefold() in ("", name.casefold()):
            return part
    raise Unreadable(
        f"It holds {', '.join(part.name for part in parts[:20])}, but no {name}. Name the "
        "collection after one of them, or choose one with file: {path: ..., sheet: ...}."
    )


def _holds_records(value: Any) -> bool:
    rows = list(value.values()) if isinstance(value, dict) else value
    return isinstance(rows, list) and all(isinstance(row, dict) for row in rows)


def _collections_in(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        return {"": value}
    inside = {name: held for name, held in value.items() if _holds_records(held)}
    if _holds_records(value) and (len(inside) < len(value) or not value):
        return {"": value}
    if len(inside) < len(value):  # beside such things as a count, and empty lists of errors
        inside = {name: held for name, held in inside.items() if held}
    if len(inside) == 1 and inside.keys() <= _WRAPPERS:
        return {"": inside.popitem()[1]}
    return inside or {"": [value]}


def _from_json(given: Given, answers: Answers) -> Given:
    if not _holds_records(given):
        raise Unreadable(_SHAPE)
    _check_count(given)
    return given


def _check_count(given: Given) -> None:
    if len(given) > MOST_ROWS:
        raise Unreadable(f"A collection can have at most {MOST_ROWS:,} records.")


def _from_sheet(sheet: Sheet, answers: Answers) -> Lined:
    table = sheet.table
    paths = _paths(list(map(unguarded, table.header)))
    records = [_record(paths, row) for row in zip(*typed_columns(table, answers), strict=True)]
    return Lined(records, [row.line for row in table.rows])


def _paths(header: list[str]) -> list[list[str]]:
    """address.city nests, but “No.” and “Amt. due” do not."""
    paths = [name.split(".") if _DOTTED.fullmatch(name) else [name] for name in header]
    groups = {".".join(path[:end]) for path in paths for end in range(1, len(path))}
    for name in groups.intersection(header):
        raise Unreadable(f"“{name}” is a column, and has columns inside it too. Rename one.")
    return paths


def _record(paths: list[list[str]], values: tuple[Any, ...]) -> Record:
    record: Record = {}
    for path, value in zip(paths, values, strict=True):
        if value is not None:
            holder = record
            for step in path[:-1]:
                holder = holder.setdefault(step, {})
            holder[path[-1]] = value
    return record
