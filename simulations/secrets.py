"""Secrets: never written out, sent only where they belong, and masked in what comes back."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field, SecretStr, ValidationInfo, model_validator
from yarl import URL

from simulations.errors import Broke, Halt
from simulations.spec import Spec, expand

T = TypeVar("T")

MASK = "[secret hidden]"
SHORTEST_MASKED = 8  # masking a placeholder such as "none" would garble ordinary words
DEEPEST = 100
# Values under other names are ordinary words in a transcript, even if they are stored as secrets.
CREDENTIAL_NAME = re.compile(
    "auth|bearer|cookie|credential|jwt|key|pass|secret|session|sig|token|^code$", re.I
)
_PATH = re.compile(r"(?<![:/])/[^?]*")
_KEY_VARIABLE = re.compile(r"(?<!\$)\$\{(\w*(?:key|password|secret|token))\}", re.I)


class Secret(Spec):
    """A value given just now, or a reference to one that a studio stores."""

    stored: int | None = None
    value: SecretStr | None = Field(default=None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any, info: ValidationInfo) -> Any:
        return {"value": str(expand(data, info)).strip()} if isinstance(data, str) else data


def secrets_in(value: object) -> Iterator[Secret]:
    if isinstance(value, Secret):
        yield value
    elif isinstance(value, BaseModel):
        yield from secrets_in(vars(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from secrets_in(item)


@lru_cache(maxsize=256)
def origin_of(url: str) -> str:
    """A WebSocket is opened by an HTTP request, so both have one origin."""
    return str(URL(re.sub("^ws", "http", url, flags=re.I)).origin())


def name_for_secret(label: str, taken: Collection[str]) -> str:
    name = re.sub(r"\W", "_", label)[:100]
    while name in taken:
        name += "_"
    return name


def lift_keys(url: str, taken: Collection[str] = ()) -> tuple[str, dict[str, str]]:
    """The address with a placeholder for each key in its query, and those keys by name."""
    keys: dict[str, str] = {}

    def lift(pair: re.Match[str]) -> str:
        label, value = unquote(pair[1]), unquote(pair[2])
        if not CREDENTIAL_NAME.search(label) or "{{" in pair[2]:
            return pair[0]
        name = name_for_secret(label, {*taken, *keys})
        keys[name] = value
        return f"{pair[1]}={{{{ secrets.{name} }}}}"

    base, mark, query = url.partition("?")
    return base + mark + re.sub(r"(?<![^&])([^&=]+)=([^&#]+)", lift, query), keys


def keep_keys_secret(spec: Spec, field: str, used: Collection[str] = ()) -> None:
    """For a validator: moves keys from an address to the spec's `secrets`, before it is frozen."""
    own = vars(spec)
    own[field], keys = lift_keys(own[field], {name.removeprefix("secrets.") for name in used})
    own["secrets"] = own["secrets"] | {n: Secret(value=SecretStr(key)) for n, key in keys.items()}


def path_keys_as_secrets(data: Any, info: ValidationInfo) -> Any:
    """For a validator: a ${TOKEN} in an address's path would be stored and shown with it."""
    if (info.context or {}).get("environ") is None or not isinstance(data, dict):
        return data
    url, secrets = data.get("url"), data.get("secrets", {})
    if not (isinstance(url, str) and isinstance(secrets, dict)):
        return data
    secrets = dict(secrets)

    def lift(variable: re.Match[str]) -> str:
        secrets[name := name_for_secret(variable[1], secrets)] = variable[0]
        return f"{{{{ secrets.{name} }}}}"

    url = _PATH.sub(lambda path: _KEY_VARIABLE.sub(lift, path[0]), url, count=1)
    return data | {"url": url, "secrets": secrets} if url != data["url"] else data


class _Mask:
    """Compiled only once a text may hold it: that takes 2 ms for each customer's login token."""

    def __init__(self, secret: str) -> None:
        self._secret = secret
        self._never_escaped: str = max(re.findall("[A-Za-z0-9]+", secret), key=len, default="")

    def applied_to(self, text: str) -> str:
        return self._pattern.sub(MASK, text) if self._never_escaped in text else text

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("".join(map(_however_escaped, self._secret)))


class Vault:
    def __init__(self, stored: Mapping[int, tuple[str, str]] | None = None) -> None:
        """`stored` maps a secret's id to the origin that it was saved for, and its value."""
        self._stored = stored or {}
        self._masked: dict[str, _Mask] = {}
        self._too_short: set[str] = set()
        self._parent: Vault | None = None

    def branch(self) -> "Vault":
        """One that masks all that this does, and what it is told to hide for its own life only."""
        branch = Vault(self._stored)
        branch._parent = self
        return branch

    def for_requests(self) -> "Vault":
        """Masks short secrets too, to show what we sent, which is sure to hold them."""
        strict = self.branch()
        for vault in self._lineage():
            for value in vault._too_short:
                strict._mask(value)
        return strict

    def _lineage(self) -> list["Vault"]:
        return [self, *self._parent._lineage()] if self._parent else [self]

    def reveal(self, secret: Secret, url: str, *, mask: bool = True) -> str:
        given = secret.value
        value = self._open(secret, url) if given is None else given.get_secret_value()
        if mask:
            self._lineage()[-1].hide(value)
        return value

    def _open(self, secret: Secret, url: str) -> str:
        if secret.stored is None or secret.stored not in self._stored:
            raise Halt("A saved key is not available here. Enter it again.")
        origin, value = self._stored[secret.stored]
        if origin != origin_of(url):
            raise Halt(f"This key was saved for {origin}, and is sent nowhere else.")
        return value

    def hide(self, value: str) -> None:
        # The last word is the token in a header such as "Bearer abc".
        for part in (value, value.rpartition(" ")[2]):
            if len(part) >= SHORTEST_MASKED:
                self._mask(part)
        if 0 < len(value) < SHORTEST_MASKED:
            self._too_short.add(value)

    def _mask(self, value: str) -> None:
        if value not in self._masked:
            masked = self._masked | {value: _Mask(value)}
            self._masked = _longest_first(masked)

    def _masks(self) -> dict[str, _Mask]:
        if self._parent is None:
            return self._masked
        return _longest_first(self._parent._masks() | self._masked)

    def scrub(self, value: T, depth: int = 0) -> T:
        """Make text from outside fit to store: no secrets, and no NUL, which PostgreSQL refuses."""
        if depth > DEEPEST:
            raise Broke("Its reply is nested too deeply to store.")
        if isinstance(value, str):
            text = value.replace("\x00", "\ufffd")
            for secret in self._masks().values():
                text = secret.applied_to(text)
            return cast(T, text)
        if isinstance(value, dict):
            return cast(T, {self.scrub(k): self.scrub(v, depth + 1) for k, v in value.items()})
        if isinstance(value, list):
            return cast(T, [self.scrub(item, depth + 1) for item in value])
        return value


def _longest_first(masked: dict[str, T]) -> dict[str, T]:
    """One secret may be a part of another."""
    return {key: masked[key] for key in sorted(masked, key=len, reverse=True)}


def _however_escaped(character: str) -> str:
    """A pattern for it as it stands, or as an address, JSON or HTML would repeat it."""
    if character.isascii() and character.isalnum():
        return character
    code = ord(character)
    spellings = [quote(character, safe=""), f"\\u{code:04x}", f"&#x{code:x};", f"&#{code};"]
    spellings += [f"\\{character}", character, *("+" if character == " " else "")]
    return f"(?i:{'|'.join(map(re.escape, dict.fromkeys(spellings)))})"
