"""One page of a collection's table, with what has been typed into it."""

from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator

from studio.sandboxes.cells import fits_a_cell, summary_of
from studio.sandboxes.edits import Edits, RowId, field_name, shown
from studio.sandboxes.layout import Layout, Path, value_at

ROWS = 25
MOST_COLUMNS = 60  # the rest are on each record's own page


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    new: bool
    removed: bool


@dataclass(frozen=True)
class TableCell:
    name: str
    label: str
    text: str = ""
    summary: str = ""  # in place of a box, for what is edited on the record's own page
    error: str = ""


@dataclass(frozen=True)
class Row:
    key: str | None  # None until it is saved
    name: str
    removed: bool
    cells: list[TableCell]


@dataclass(frozen=True)
class RecordTable:
    now: Layout
    edits: Edits
    query: str
    number: str | None

    @cached_property
    def page(self) -> "Page[str]":
        return Paginator(self.now.matching(self.query), ROWS).get_page(self.number)

    @cached_property
    def _paths(self) -> list[Path]:
        typed = [path for cells in self.edits.cells.values() for path in cells]
        own = list(self.now.columns)[:MOST_COLUMNS]
        return list(dict.fromkeys([self.now.key_path, *own, *self.edits.new_columns, *typed]))

    @property
    def left_out(self) -> int:
        return len(self.now.columns.keys() - self._paths)

    @cached_property
    def columns(self) -> list[Column]:
        new, removed = self.edits.new_columns, self.edits.removed_columns
        return [Column(field_name(*p), _label(p), p in new, p in removed) for p in self._paths]

    @cached_property
    def rows(self) -> list[Row]:
        """New rows first. One that was touched stays, though others' saves moved it away."""
        touched = [
            k for k in [*self.edits.cells, *self.edits.removed_rows] if k in self.now.records
        ]
        rows = dict.fromkeys([*self.edits.new_rows, *self.page, *touched])
        return [
            Row(
                row if isinstance(row, str) else None,
                field_name(row),
                row in self.edits.removed_rows,
                [self._cell(row, path) for path in self._paths],
            )
            for row in rows
        ]

    def _cell(self, row: RowId, path: Path) -> TableCell:
        name = field_name(row, *path)
        label = f"{_label(path)} of {row if isinstance(row, str) else f'new row {row}'}"
        text = self.edits.cells.get(row, {}).get(path)
        if text is None and isinstance(row, str):
            if path and not fits_a_cell(value := value_at(self.now.records[row], path)):
                return TableCell(name, label, summary=summary_of(value))
            text = shown(self.now, row, path)
        elif not text and isinstance(self.now.columns.get(path), dict | list):
            return TableCell(name, label, summary="Once it is saved")
        return TableCell(name, label, text or "", error=self.edits.errors.get((row, path), ""))


def _label(path: Path) -> str:
    return ".".join(path) or "key"
