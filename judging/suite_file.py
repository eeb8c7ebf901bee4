"""Reading a suite file, with messages that name the place and the cause."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from judging.foresight import obstacles
from judging.grid import cases_of
from judging.problems import Place, Problem, Unfit, validate
from judging.suite import Suite
from judging.yaml_text import NotYaml, YamlDocument

LARGEST_FILE = 50_000_000
MOST_PROBLEMS = 10


class WrongFile(ValueError):
    pass


class _LeftAsWritten(dict[str, str]):
    """An environment in which a ${NAME} that it lacks stays as it is. $${NAME} is unescaped."""

    def get(self, name: str, default: Any = None) -> str:
        return self[name]

    def __missing__(self, name: str) -> str:
        return "${" + name + "}"


def read_suite(path: Path, environ: Mapping[str, str] | None = None) -> Suite:
    """A file on this machine, to be played. ${NAME} is taken from `environ`."""
    return parse_suite(str(path), _read(path), playable=True, environ=environ, folder=path.parent)


def read_for_import(path: Path, environ: Mapping[str, str]) -> Suite:
    """It need not be playable yet, and a secret may be only named, as in an export."""
    known = _LeftAsWritten({name: value for name, value in environ.items() if value})
    return parse_suite(str(path), _read(path), environ=known, folder=path.parent)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(LARGEST_FILE + 1)


def parse_suite(name: str, source: bytes, playable: bool = False, **context: Any) -> Suite:
    """Without a context it reads no variable and no other file, as a studio must not."""
    if len(source) > LARGEST_FILE:
        raise WrongFile(f"{name}: A suite file has at most {LARGEST_FILE // 10**6} MB.")
    try:
        document = YamlDocument(source)
    except NotYaml as error:
        raise WrongFile(f"{name}:{error.line}: {error}") from None
    if document.data is None:
        raise WrongFile(f"{name}:1: The file is empty. A suite starts with “greenroom: 1”.")
    try:
        suite = validate(
            TypeAdapter(Suite), document.data, **context or {"environ": _LeftAsWritten()}
        )
        cases_of(suite)
        if playable and (problems := obstacles(suite)):
            raise Unfit(problems)
    except Unfit as unfit:
        lines = [_located(name, document, problem) for problem in unfit.problems[:MOST_PROBLEMS]]
        raise WrongFile("\n".join(lines)) from None
    return suite


def _located(name: str, document: YamlDocument, problem: Problem) -> str:
    where = f"{name}:{document.line_of(problem.place)}"
    return ": ".join(filter(None, [where, dotted(problem.place), problem.message]))


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)[1:]
