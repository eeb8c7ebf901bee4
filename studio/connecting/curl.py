"""Reads a curl command, as documentation prints it or a browser copies it. Nothing is run."""

import re
import shlex
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import quote

from simulations.files import Unreadable

LONGEST = 100_000

_SHORT = {
    "X": "request",
    "H": "header",
    "d": "data",
    "u": "user",
    "b": "cookie",
    "G": "get",
    "F": "form",
    "T": "upload-file",
    **dict.fromkeys("AcCDeEKmorUwxyYz", "output"),
}
_DATA = ("data", "data-raw", "data-binary", "data-ascii", "data-urlencode", "json")
_WITH_VALUE = {
    *_DATA,
    *("request", "header", "user", "cookie", "url", "oauth2-bearer", "form", "upload-file"),
    *("output", "user-agent", "referer", "max-time", "connect-timeout", "retry", "write-out"),
    *("cacert", "cert", "key", "proxy", "resolve", "cookie-jar", "max-redirs", "dump-header"),
}
# Those that our own client sets, or that only say which browser was used.
_LEFT_OUT = re.compile(
    "sec-.*|accept-(encoding|language)|content-length|host|connection|priority|pragma|"
    "cache-control|dnt|te|user-agent|referer",
    re.I,
)
_QUOTED = re.compile(r"""\$'((?:[^'\\]|\\.)*)'|'[^']*'|"(?:[^"\\]|\\.)*"|\\\s*\n|\\.""", re.S)


@dataclass
class CurlCommand:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""


def read_curl(text: str) -> CurlCommand:
    command, data, in_query = CurlCommand(), [], False
    for option, value in _options(_words(text)):
        if option in _DATA:
            data.append(_data(option, value))
        elif option in ("form", "upload-file"):
            raise Unreadable("It uploads a file or a multipart form, which Greenroom cannot send.")
        elif option == "url":
            command.url = command.url or (value if "://" in value else f"http://{value}")
        elif option == "request":
            command.method = value.upper()
        elif option == "get":
            in_query = True
        else:
            command.headers |= _headers(option, value)
    if not command.url:
        raise Unreadable("It has no address.")
    command.body = "&".join(data)
    command.method = command.method or ("POST" if data and not in_query else "GET")
    return command


def _words(text: str) -> list[str]:
    if len(text) > LONGEST:
        raise Unreadable(f"It is longer than {LONGEST:,} characters.")
    if re.search(r'\^"|[\^`]\r?\n *-', text):
        raise Unreadable("It is written for Windows. Copy it as “cURL (bash)” instead.")
    try:
        words = shlex.split(_QUOTED.sub(_as_posix, text.strip().removeprefix("$ ")))
    except ValueError:
        raise Unreadable("A quote in it is never closed. Copy the whole command.") from None
    if not words or words[0].lower() not in ("curl", "curl.exe"):
        raise Unreadable("It does not start with curl.")
    return words[1 : words.index("|") if "|" in words else None]


def _as_posix(match: re.Match[str]) -> str:
    """shlex knows neither a line's continuation nor $'…', which browsers write."""
    if match[1] is not None:
        return shlex.quote(match[1].encode("latin-1", "backslashreplace").decode("unicode_escape"))
    return " " if match[0][0] == "\\" and match[0][-1] == "\n" else match[0]


def _options(words: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(words)
    for word in rest:
        if word.startswith("--"):
            name, joined, value = word[2:].partition("=")
            yield name, next(rest, "") if name in _WITH_VALUE and not joined else value
        elif word.startswith("-"):
            for end, letter in enumerate(word[1:], 2):
                if (name := _SHORT.get(letter, "")) in _WITH_VALUE:
                    yield name, word[end:] or next(rest, "")
                    break
                yield name, ""
        else:
            yield "url", word


def _data(option: str, value: str) -> str:
    if value.startswith("@") and option != "data-raw":
        raise Unreadable(f"It reads its body from {value[1:]}. Put that file's text in its place.")
    name, mark, content = value.partition("=")
    return f"{name}{mark}{quote(content, safe='')}" if option == "data-urlencode" else value


def _headers(option: str, value: str) -> dict[str, str]:
    name, _, content = (part.strip() for part in value.partition(":"))
    if option == "header" and content and not _LEFT_OUT.fullmatch(name):
        return {name: content}
    if option == "user":
        return {"Authorization": f"Basic {b64encode(value.encode()).decode()}"}
    if option == "oauth2-bearer":
        return {"Authorization": f"Bearer {value}"}
    return {"Cookie": value} if option == "cookie" and "=" in value else {}
