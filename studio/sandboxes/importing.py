"""What an uploaded file would bring. The browser sends it again each time, so none is kept."""

import re
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from django.http import QueryDict

from judging.yaml_text import NotYaml, YamlDocument
from simulations.files import Unreadable, is_json, json_values, text_of
from simulations.sandbox.columns import WAYS, Ambiguous
from simulations.sandbox.record_files import FoundCollection, Given, fields_of, keyed, read_parts
from simulations.sandbox.tool_files import Definition, definitions_in
from simulations.spec import as_text, read_value
from studio.authoring.kinds import Content
from studio.authoring.models import Item
from studio.parameters import typed_text
from studio.sandboxes.actions import by_name, consent_to_replace
from studio.sandboxes.cells import fits_a_cell, summary_of
from studio.sandboxes.cells import text_of as cell_text
from studio.sandboxes.layout import Layout, value_at
from studio.uploads import Upload

_ID = re.compile(r"(?i:(^|[\W_])(id|key|number|code|no\.?))$|I[dD]$")
MOST_PARTS = 100
MOST_TOOLS = 128
SHOWN_ROWS, SHOWN_COLUMNS, KEY_CHOICES = 3, 30, 60
_WAYS = {
    "point": "With a decimal point",
    "comma": "With a decimal comma",
    "day_first": "Day first",
    "month_first": "Month first",
    "date": "As a date from Excel",
    "number": "As a number",
    "text": "As text",
}
_KINDS = {
    str: "text",
    int: "number",
    float: "number",
    bool: "yes or no",
    list: "list",
    dict: "group",
}


@dataclass(frozen=True)
class ImportQuestion:
    name: str
    text: str
    choices: list[tuple[str, str]]
    answer: str


@dataclass
class IncomingCollection:
    """One collection of the file, as it would be imported."""

    prefix: str
    name: str
    chosen: bool
    layout: Layout = field(default_factory=lambda: Layout("", {}))
    key_choices: list[str] = field(default_factory=list)
    questions: list[ImportQuestion] = field(default_factory=list)
    problem: str = ""
    replaces: int = 0
    consent: str = ""

    @property
    def content(self) -> Content:
        return {"name": self.name, "key": self.layout.key, "records": self.layout.records}

    @property
    def columns(self) -> list[tuple[str, str]]:
        own = list(self.layout.columns.items())[:SHOWN_COLUMNS]
        kinds = [(".".join(path), _KINDS.get(type(example), "empty")) for path, example in own]
        return [(self.layout.key or "key", "the key"), *kinds]

    @property
    def rows(self) -> list[list[str]]:
        paths = list(self.layout.columns)[:SHOWN_COLUMNS]
        first = list(self.layout.records.items())[:SHOWN_ROWS]
        return [[key, *(_shown(value_at(record, p)) for p in paths)] for key, record in first]


def _shown(value: Any) -> str:
    return cell_text(value) if fits_a_cell(value) else summary_of(value)


def incoming_collections(item: Item, upload: Upload) -> list[IncomingCollection]:
    parts, choices = read_parts(upload.source, upload.name.lower()), upload.choices
    if len(parts) > MOST_PARTS:
        raise Unreadable(f"A sandbox can have at most {MOST_PARTS} collections.")
    existing, found = by_name(item.content, "collections"), list[IncomingCollection]()
    for number, part in enumerate(parts):
        usual = part.name.strip() or PurePath(upload.name).stem.strip()
        name = typed_text(choices, f"{number}.name") or usual
        new = IncomingCollection(str(number), name, f"{number}.chosen" in choices or not choices)
        if old := existing.get(name):
            new.replaces, new.consent = len(Layout.of(old).records), consent_to_replace(old)
        try:
            _read(new, part, choices, old["key"] if old else "")
        except ValueError as error:
            new.problem = str(error)
        if any(other.chosen and other.name == name for other in found):
            new.problem = "Another collection in this file has this name."
        found.append(new)
    return found


def _read(new: IncomingCollection, part: FoundCollection, choices: QueryDict, old_key: str) -> None:
    given = _answered(new, part, choices)
    fields = fields_of(given)[:KEY_CHOICES]
    fitting = [name for name in fields if _tells_apart(given, name)]
    new.key_choices = [*fitting, ""] if isinstance(given, dict) else fields
    # A repeat in a first column of ids is a fault to show, not a reason to take another column.
    ids = filter(_ID.search, [*fields[:1], *fitting])
    wishes = [choices.get(f"{new.prefix}.key"), old_key or None, *ids, *new.key_choices]
    key = next((wish for wish in wishes if wish in new.key_choices), None) or ""
    new.layout = Layout(key, {})
    new.layout = Layout(*keyed(given, key if given else old_key))


def _tells_apart(given: Given, name: str) -> bool:
    if isinstance(given, dict):
        return all(as_text(record.get(name)) == key for key, record in given.items())
    keys = {as_text(record[name]) for record in given if record.get(name) not in (None, "")}
    return len(keys) == len(given)


def _answered(new: IncomingCollection, part: FoundCollection, choices: QueryDict) -> Given:
    """Each question is met afresh, so that it stays on the page and its answer can be changed."""
    answers: dict[str, str] = {}
    for _ in WAYS:
        try:
            return part.read(answers)
        except Ambiguous as doubt:
            name = f"{new.prefix}.{doubt.question}"
            ways = [(way, f"{_WAYS[way]}: {as_text(v)}") for way, v in doubt.choices.items()]
            answers[doubt.question] = answer = typed_text(choices, name)
            new.questions.append(ImportQuestion(name, str(doubt), ways, answer))
            if answer not in doubt.choices:
                raise Unreadable("Say how this should be read.") from None
    return part.read(answers)


def incoming_tools(upload: Upload) -> list[tuple[Definition, bool]]:
    """Each definition, and whether it is chosen."""
    definitions = definitions_in(_document(text_of(upload.source)))
    chosen = set(upload.choices.getlist("tool"))
    all_of_them = not upload.choices and len(definitions) <= MOST_TOOLS
    return [(d, not d.problem and (all_of_them or d.name in chosen)) for d in definitions]


def _document(text: str) -> Any:
    if is_json(text):
        values = [value for _, value in json_values(text)]
        return values if values[1:] else values[0]
    try:
        return read_value(YamlDocument(text.encode()).data)
    except NotYaml as error:
        raise Unreadable(f"Line {error.line}: {error}") from None
