"""Names that may mean the same tool. One that is misspelt is never called, and so would pass."""

import re
from collections.abc import Container, Iterable
from difflib import SequenceMatcher
from fnmatch import fnmatchcase

from simulations.transcript import Transcript, bare_name

_PREFIX = re.compile(r".*(?:__|[./:])")  # as frameworks put an MCP server's name before a tool's
_OPPOSITE = re.compile("^(un|get|set)")


def are_alike(one: str, other: str) -> bool:
    one, other = (bare_name(_PREFIX.sub("", name) or name) for name in (one, other))
    opposites = one != other and _OPPOSITE.sub("", one) == _OPPOSITE.sub("", other)
    return not opposites and SequenceMatcher(None, one, other).ratio() >= 0.88


def _words(name: str) -> set[str]:
    return set(re.split(r"[\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _is_among(name: str, written: str) -> bool:
    """Where it was written as a list, or with a wildcard."""
    parts = re.split(r"[,|]| or ", written.removesuffix("()"))
    return any(fnmatchcase(bare_name(name), bare_name(part)) for part in parts)


def doubt_about(tools: Iterable[str], transcript: Transcript, known: Container[str]) -> str:
    """Why it shows nothing that these were never called. Known tools are told apart on purpose."""
    for tool in tools:
        called = () if transcript.calls(tool) else (turn.tool_called for turn in transcript.turns)
        for name in dict.fromkeys(called):
            if name and _is_among(name, tool):
                return f"But the agent called {name}. A criterion names one tool, in full."
            if not name or (name in known and tool in known):
                continue
            if are_alike(tool, name) or (tool not in known and _words(tool) <= _words(name)):
                return (
                    f"But the agent called {name}. If {tool} means that tool, write it so. "
                    "If not, list both in the sandbox."
                )
    return ""
