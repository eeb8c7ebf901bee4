"""Keys and passwords typed into a request's fields, where they would be stored as text."""

import re
from collections.abc import Collection
from typing import Any

from simulations.phrases import squeezed
from simulations.secrets import name_for_secret
from simulations.spec import read_value

# For names in lower case, with no separators.
SURE_NAMES = re.compile(
    "(pass(word|wd|code|phrase)|pwd|secret|token|(api|access|auth|private|secret)key|credentials?)$"
    "|authorization|bearer|jwt"
)
_LOOKS_LIKE_ONE = re.compile(r"Bearer \S+$|Basic \S{12,}$|eyJ[\w-]+\.|sk-\S{16}")


def lift_fields(
    body: Any, taken: Collection[str] = (), names: re.Pattern[str] = SURE_NAMES
) -> tuple[Any, dict[str, str]]:
    """The fields with a placeholder for each key among them, and those keys by name."""
    keys: dict[str, str] = {}

    def lifted(label: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {own: lifted(str(own), item) for own, item in value.items()}
        if isinstance(value, list):
            return [lifted("", item) for item in value]
        is_text = isinstance(read_value(value), str) and value.strip() and "{{" not in value
        if label and is_text and (names.search(squeezed(label)) or _LOOKS_LIKE_ONE.match(value)):
            keys[name := name_for_secret(label, {*taken, *keys})] = value
            return f"{{{{ secrets.{name} }}}}"
        return value

    return lifted("", body), keys


def field_keys_as_secrets(data: Any) -> Any:
    """For a validator of a request that has a `body` and `secrets`."""
    if not isinstance(data, dict) or not isinstance(secrets := data.get("secrets", {}), dict):
        return data
    body, keys = lift_fields(data.get("body"), {*secrets, *_named_in(data)})
    return data | {"body": body, "secrets": secrets | keys} if keys else data


def _named_in(data: dict[str, Any]) -> list[str]:
    """A secret that is used here may be another request's, or one kept from a reply."""
    return re.findall(r"secrets\.(\w+)", repr(data))
