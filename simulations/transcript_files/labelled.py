"""Text in which each message starts with "Speaker:"."""

import re
from collections import Counter

from simulations.files import Unreadable
from simulations.transcript_files.base import Found, Log, LogLine
from simulations.transcript_files.labels import part_named_by

_DAY = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}"
_TIME = rf"(?:{_DAY}[,T ]{{1,2}})?\d\d?:\d\d(?::\d\d)?(?:[.,]\d{{1,6}})?Z?(?:\s?[AaPp][Mm]\b)?"
_STAMP = rf"[\[(]?{_TIME}[\])]?"
_WORD = r"[\w@+(\[][\w@.'’&+#()\[\]-]{0,60}"
_LABEL = re.compile(
    rf"""(?:[-*•>]\s|\#{{1,4}}\s|\d{{1,4}}[.)]\s)?(?:{_STAMP}\s{{0,3}}(?:-\s)?)?\*{{0,2}}
    (?P<speaker>{_WORD}(?:,(?=\ [A-Z]))?(?:\ {_WORD}){{0,4}}?)\*{{0,2}}(?:\s{{1,3}}{_STAMP})?
    \s?(?::(?!//|(?<=\d:)\d)|：)\*{{0,2}}""",
    re.VERBOSE,
)
_BETWEEN = re.compile(
    r"(?P<rule>[-=_*]{3,})|[-=#* ]{0,20}(?:conversation|chat|call|ticket) #?\d{1,20}[-=:* ]{0,20}",
    re.IGNORECASE,
)
_UNSEEN = re.compile(r"\x1b\[[\d;]{0,20}m|[\u200b\u200e\u200f\ufeff]")  # a terminal's colours too
_TOP = 20  # lines in which the first message must come


def fits(text: str) -> bool:
    return any(labelled(line.strip()) for line in _rows(text[:20_000].strip())[:_TOP])


def _rows(text: str) -> list[str]:
    """Without what pasting brings along, which would hide a speaker's name."""
    return _UNSEEN.sub("", text).replace("\u00a0", " ").replace("\u202f", " ").splitlines()


def labelled(line: str) -> tuple[str, str] | None:
    """The speaker that it starts with, and the rest."""
    found = _LABEL.match(line)
    if found and (found["speaker"].startswith("+") or not found["speaker"].isdecimal()):
        return found["speaker"], line[found.end() :].strip()
    return None


def read(text: str) -> Found:
    rows = [(row, labelled(row.strip())) for row in _rows(text)]
    uses = Counter(label[0] for _, label in rows if label)
    found, said, title = Found("Speaker: text", [], labelled=True), [], ""
    bodies: list[tuple[LogLine, list[str]]] = []
    log: Log | None = None
    for number, (row, label) in enumerate(rows, 1):
        if between := _BETWEEN.fullmatch(row.strip()):
            log, title = None, title if between["rule"] else row.strip("-=#*: ")
        elif label and (label[1] or _starts_a_message(label[0], uses)):
            if log is None:
                found.logs.append(log := Log(f"Line {number}", [], title))
            said, title = [label[1]], ""
            log.lines.append(LogLine(label[0], ""))
            bodies.append((log.lines[-1], said))
        elif log:
            said.append(row.rstrip())
        elif row.strip():
            found.remarks.append(f"Line {number} comes before any speaker, and is left out.")
            if len(found.remarks) > _TOP + len(found.logs) * _TOP:
                raise Unreadable(f"Line {number} should start with a speaker, as in “Agent: Hi”.")
    for line, body in bodies:
        line.text = "\n".join(body).strip()
    return found


def _starts_a_message(label: str, uses: Counter[str]) -> bool:
    """Of a label that has its line to itself. "Here are your options:" does not."""
    return bool(part_named_by(label)) or uses[label] > 1 or not reads_as_a_phrase(label)


def reads_as_a_phrase(label: str) -> bool:
    first, *rest = label.split()
    return bool(rest) and first[0].isupper() and (rest[-1].islower() or rest[-1] == "ID")
