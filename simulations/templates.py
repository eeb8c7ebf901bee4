"""Placeholders such as {{ message }}. They fill values, never JSON text, and only once."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from pydantic import JsonValue

from simulations.spec import as_text

PLACEHOLDER = re.compile(r"\{\{\s*([^{}\s](?:[^{}]*[^{}\s])?)\s*\}\}")


def placeholders(template: JsonValue) -> list[str]:
    if isinstance(template, str):
        return PLACEHOLDER.findall(template)
    if isinstance(template, dict | list):
        items = template.values() if isinstance(template, dict) else template
        return [name for item in items for name in placeholders(item)]
    return []


def check_placeholders(template: JsonValue, known: Iterable[str]) -> None:
    for name in placeholders(template):
        if not any(f"{name}.".startswith(f"{choice}.") for choice in known):
            choices = ", ".join("{{ " + choice + " }}" for choice in known)
            raise ValueError(f"{{{{ {name} }}}} is not known here. You can use {choices}.")


def fill(template: JsonValue, values: Mapping[str, Any]) -> JsonValue:
    """A placeholder that stands alone keeps its value's type; one with no value gives null."""
    if isinstance(template, dict):
        return {key: fill(item, values) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, values) for item in template]
    if not isinstance(template, str):
        return template
    if alone := PLACEHOLDER.fullmatch(template):
        return look_up(alone[1], values)
    return fill_text(template, values)


def fill_text(template: str, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
    def text_of(match: re.Match[str]) -> str:
        value = look_up(match[1], values)
        return "" if value is None else escape(as_text(value))

    return PLACEHOLDER.sub(text_of, template)


def fill_some(template: str, values: Mapping[str, Any], escape: Callable[[str], str] = str) -> str:
    """Fills those that have a value, and leaves any other braces as they were written."""

    def text_of(match: re.Match[str]) -> str:
        value = look_up(match[1], values)
        return match[0] if value is None else escape(as_text(value))

    return PLACEHOLDER.sub(text_of, template)


def look_up(path: str, values: Mapping[str, Any]) -> JsonValue:
    """The value at a dotted path such as order.items.0.price, or None."""
    found: Any = values
    for part in [path] if path in values else path.split("."):
        if isinstance(found, list) and part.isdecimal() and int(part) < len(found):
            found = found[int(part)]
        else:
            found = found.get(part) if isinstance(found, Mapping) else None
    value: JsonValue = found
    return value
