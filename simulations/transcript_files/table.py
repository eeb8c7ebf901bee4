"""CSV and Excel, with a row for each message, each exchange or each whole conversation."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from simulations.files import Unreadable, is_json
from simulations.phrases import squeezed
from simulations.tables import Row, Sheet, Table, read_sheets
from simulations.transcript_files import json_files, labelled
from simulations.transcript_files.base import Choices, Found, Layout, Log, LogLine, UnreadableTable
from simulations.transcript_files.columns import NOTE_WORDS, TYPE_NAMES, columns_of, is_header

_YES, _NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0"}
_SAMPLE = 4


def fits(text: str) -> bool:
    return any(map(is_header, text[:20_000].splitlines()[:20]))


def read(source: bytes, choices: Choices) -> Found:
    sheets = read_sheets(source)
    layout = Layout([sheet.name for sheet in sheets], "")
    try:
        sheet = _sheet(sheets, choices.sheet)
        layout = replace(layout, sheet=sheet.name)
        table = sheet.table
        sample = [row.cells for row in table.rows[:_SAMPLE]]
        layout = replace(layout, header=table.header, sample=sample)
        layout = replace(layout, columns=columns_of(table, choices.columns))
        found = Found("Excel" if sheet.name else "CSV", [], layout=layout)
        _Rows(table, layout.columns, found).read()
    except Unreadable as error:
        raise UnreadableTable(str(error), layout) from None
    return found


def _sheet(sheets: list[Sheet], name: str) -> Sheet:
    if name:
        likely = [sheet for sheet in sheets if sheet.name.casefold() == name.casefold()]
    else:
        likely = [s for s in sheets if any(is_header(",".join(r.cells)) for r in s.filled[:20])]
    if len(likely) == 1 or (len(sheets) == 1 and not name):
        return (likely or sheets)[0]
    raise Unreadable(f"Choose one of its sheets: {', '.join(sheet.name for sheet in sheets)}.")


class _Rows:
    def __init__(self, table: Table, columns: dict[str, str], found: Found) -> None:
        self._table, self._columns, self._found = table, columns, found
        self._at = {what: table.header.index(name) for what, name in columns.items() if name}

    def read(self) -> None:
        self._check_columns()
        self._found.labelled = "speaker" not in self._at
        groups: dict[str, list[Row]] = {}
        name = ""
        for row in self._table.rows:
            if "conversation" in self._at:
                name = self._cell(row, "conversation") or name  # as under a merged cell
            elif "speaker" not in self._at:
                name = f"Line {row.line}"
            groups.setdefault(name, []).append(row)
        for name, rows in groups.items():
            lines = [line for row in self._in_order(rows) for line in self._lines(row)]
            self._found.logs.append(Log(f"Line {rows[0].line}", lines, name))

    def _check_columns(self) -> None:
        names = ", ".join(self._table.header)
        if "text" not in self._at and not {"customer", "agent"} <= self._at.keys():
            raise Unreadable(f"Say which column holds what is said. It has: {names}.")
        others = [at for at in range(len(self._table.header)) if at not in self._at.values()]
        rows = self._table.rows
        may_group = any(1 < len({row.cells[at] for row in rows}) < len(rows) for at in others)
        if "speaker" in self._at and "conversation" not in self._columns and may_group:
            raise Unreadable(
                "Say which column tells the conversations apart, or that none does. "
                f"It has: {names}."
            )

    def _cell(self, row: Row, what: str) -> str:
        return row.cells[self._at[what]] if what in self._at else ""

    def _in_order(self, rows: list[Row]) -> list[Row]:
        if "order" not in self._at:
            return rows
        for value_of in (float, datetime.fromisoformat):
            with suppress(ValueError, TypeError):
                return sorted(rows, key=lambda row: value_of(self._cell(row, "order")))
        remark = (
            f"Messages stay in the file's order, as “{self._columns['order']}” holds neither "
            "numbers nor times like 2026-03-31 14:00."
        )
        self._found.remarks[:] = [remark]
        return rows

    def _lines(self, row: Row) -> list[LogLine]:
        speaker, text = self._cell(row, "speaker"), self._cell(row, "text")
        if "text" not in self._at:
            asked, answered = self._cell(row, "customer"), self._cell(row, "agent")
            return [LogLine("customer", asked, "customer"), LogLine("agent", answered, "agent")]
        if not text:
            return []
        if "speaker" not in self._at:
            return _transcript(text, row)
        if not speaker:
            raise Unreadable(f"Line {row.line} has no speaker in “{self._columns['speaker']}”.")
        return [LogLine(speaker, text, "note" if self._is_private(row) else None)]

    def _is_private(self, row: Row) -> bool:
        if not (word := squeezed(self._cell(row, "private"))):
            return False
        name = self._columns["private"]
        if word in _YES or word in _NO:
            return (word in _YES) != ("public" in squeezed(name))
        if word in NOTE_WORDS or word in ("public", "external") or squeezed(name) in TYPE_NAMES:
            return word in NOTE_WORDS
        raise Unreadable(f"Line {row.line} should have yes or no in “{name}”.")


def _transcript(text: str, row: Row) -> list[LogLine]:
    try:
        logs = (json_files if is_json(text) else labelled).read(text).logs
    except Unreadable as error:
        raise Unreadable(f"In the transcript on line {row.line}: {error}") from None
    if not logs:
        raise Unreadable(
            f"Line {row.line} does not say who speaks. Say which column does, or start each "
            "message with its speaker, as in “Agent: Hi”."
        )
    return [line for log in logs for line in log.lines]
