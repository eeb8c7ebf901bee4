"""What a sheet would add and change, and saving all of that or none."""

from collections import defaultdict
from dataclasses import dataclass

from django.db import transaction

from judging.problems import Problem, Unfit
from simulations.files import Unreadable
from simulations.phrases import squeezed
from simulations.spec import digest
from simulations.tables import Row, Table, read_sheets
from studio.audit.log import record
from studio.authoring.kinds import Content, Kind
from studio.authoring.models import Item
from studio.authoring.saving import saving
from studio.spreadsheets.columns import VERSION, ItemNames, columns_of
from studio.spreadsheets.exporting import CONTINUED, GUIDE, SEAM
from studio.workspaces.models import User

MOST_ROWS = 5000
MOST_PROBLEMS = 20


@dataclass(frozen=True)
class IncomingItem:
    line: int
    content: Content
    item: Item | None  # the one that it stands for
    changes: list[str]  # the titles of the columns in which it differs from that
    stale: bool  # that has been edited since the sheet was exported


class SheetImport:
    def __init__(self, kind: Kind, source: bytes) -> None:
        self._kind, self._item_names = kind, ItemNames()
        self._columns = {column.field: column for column in columns_of(kind)}
        self._by_key = {item.key: item for item in Item.objects.filter(kind=kind.name)}
        self._by_name = defaultdict(list)
        for item in self._by_key.values():
            if not item.archived:
                self._by_name[_identity(item.content)].append(item)
        table = _table(kind, source)
        self.left_out: list[str] = []
        self._places = self._places_in(table.header)
        self.rows = self._read(table.rows)
        self.new = [row for row in self.rows if row.item is None]
        self.changed = [row for row in self.rows if row.changes]
        self.unchanged = len(self.rows) - len(self.new) - len(self.changed)

    @property
    def consent(self) -> str:
        """Names exactly what would be replaced, so that a yes to it covers no later edit."""
        return digest([[r.item.pk, r.item.version, r.content] for r in self.changed if r.item])

    def _places_in(self, header: list[str]) -> dict[str, list[int]]:
        fields = {squeezed(c.ask.label): field for field, c in self._columns.items()}
        fields |= {squeezed(field): field for field in [*self._columns, VERSION]}
        fields[self._kind.name] = "name"
        places: dict[str, dict[int, int]] = defaultdict(dict)
        for at, title in enumerate(header):
            name, _, more = title.partition(CONTINUED)
            piece = int(more) if more.isdecimal() and len(more) < 4 else 0
            if (field := fields.get(squeezed(name))) is None:
                self.left_out.append(title)
            elif places[field].setdefault(piece, at) != at:
                raise Unreadable(f"“{header[places[field][piece]]}” and “{title}” mean the same.")
        if "name" not in places:
            raise Unreadable(f"It needs a column called Name. It has: {', '.join(header)}.")
        return {field: [own[n] for n in sorted(own)] for field, own in places.items()}

    def _read(self, rows: list[Row]) -> list[IncomingItem]:
        read, problems = [], []
        first_lines: dict[object, int] = {}
        for row in rows:
            try:
                read.append(incoming := self._incoming(row))
                key = incoming.item.key if incoming.item else incoming.content.get("key")
                first = first_lines.setdefault(key or _identity(incoming.content), row.line)
                if first != row.line:
                    raise Unreadable(
                        f"Row {row.line} is the same {self._kind.name} as row {first}. "
                        "To add another, give it a new name and empty its Key."
                    )
            except Unreadable as error:
                problems.append(Problem((), str(error)))
            if len(problems) == MOST_PROBLEMS:
                break
        if problems:
            raise Unfit(problems)
        return read

    def _incoming(self, row: Row) -> IncomingItem:
        cells = {field: _joined(row, places) for field, places in self._places.items()}
        version, given = cells.pop(VERSION, ""), {}
        for field, cell in cells.items():
            try:
                if cell:
                    given[field] = self._columns[field].read(cell, self._item_names)
            except Unreadable as error:
                raise self._fault(row, Problem((field,), str(error))) from None
        item = self._item_for(given, row)
        # A column that the sheet lacks changes nothing. An empty cell empties its field.
        kept = {f: v for f, v in item.content.items() if f not in cells} if item else {}
        try:
            content = self._kind.parse(kept | given).content() | {"key": given.get("key", "")}
        except Unfit as unfit:
            raise self._fault(row, unfit.problems[0]) from None
        if item is None:
            return IncomingItem(row.line, content, None, [], False)
        now = self._kind.parse(item.content).content() | {"key": content["key"]}
        changes = [c.title for field, c in self._columns.items() if content[field] != now[field]]
        return IncomingItem(
            row.line, content, item, changes, version not in ("", str(item.version))
        )

    def _item_for(self, given: Content, row: Row) -> Item | None:
        if "key" in given:
            return self._by_key.get(given["key"])
        if len(same := self._by_name[_identity(given)]) > 1:
            problem = Problem(("name",), "Several have this name. Say which in a Key column.")
            raise self._fault(row, problem)
        return same[0] if same else None

    def _fault(self, row: Row, problem: Problem) -> Unreadable:
        place = [f"Row {row.line}"]
        if problem.place and (column := self._columns.get(str(problem.place[0]))):
            inner = (f"line {p + 1}" if isinstance(p, int) else p for p in problem.place[1:3])
            place += [column.title, *inner]
        return Unreadable(f"{', '.join(place)}: {problem.message}")


@transaction.atomic
def import_sheet(kind: Kind, rows: list[IncomingItem], author: User) -> None:
    # Those with keys go first, or one of the others might be given the same.
    with saving(author) as saver:
        for row in sorted(rows, key=lambda row: not row.content["key"]):
            if row.item:
                saver.save(
                    kind, row.content, saver.stored(kind.name, row.item.key), row.item.version
                )
            else:
                saver.save(kind, row.content)
    record(author, "imported", f"a spreadsheet of {kind.plural}", count=len(rows))


def _table(kind: Kind, source: bytes) -> Table:
    sheets = [sheet for sheet in read_sheets(source) if sheet.name != GUIDE]
    named = [sheet for sheet in sheets if squeezed(sheet.name) in (kind.name, kind.plural)]
    if len(named or sheets) != 1:
        raise Unreadable(f"Name the sheet that holds them “{kind.plural.title()}”.")
    table = (named or sheets)[0].table
    if not 0 < len(table.rows) <= MOST_ROWS:
        raise Unreadable(f"It should have 1 to {MOST_ROWS:,} rows below its header.")
    return table


def _identity(content: Content) -> tuple[str, str]:
    return content.get("journey", ""), content.get("name", "").casefold()


def _joined(row: Row, places: list[int]) -> str:
    pieces = [row.cells[at] for at in places if row.cells[at]]
    if len(pieces) < 2:
        return "".join(pieces)
    inner = [piece.removeprefix(SEAM).removesuffix(SEAM) for piece in pieces[1:-1]]
    return "".join([pieces[0].removesuffix(SEAM), *inner, pieces[-1].removeprefix(SEAM)])
