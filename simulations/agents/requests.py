"""Requests that people describe in a form: an address, fields and headers, with placeholders."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urlencode

import orjson
from pydantic import AfterValidator, BeforeValidator, JsonValue, ValidationInfo, model_validator

from simulations.agents import replies
from simulations.errors import Halt
from simulations.field_keys import field_keys_as_secrets
from simulations.outbound.client import Request
from simulations.outbound.guard import OptionalAddress
from simulations.secrets import (
    CREDENTIAL_NAME,
    Secret,
    Vault,
    keep_keys_secret,
    path_keys_as_secrets,
)
from simulations.spec import AnyCase, Ask, Name, Spec, Values, as_text
from simulations.templates import fill_text, placeholders

METHODS = ("POST", "GET", "PUT", "PATCH", "DELETE")
FORM = "application/x-www-form-urlencoded"
ENCODINGS = (("json", "JSON"), ("form", "A web form"))
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w+/=.-]{24,}")


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
        raise ValueError("A header's name has only letters, digits and hyphens.")
    return name


Headers = dict[Annotated[Name, AfterValidator(_header_name)], Secret]
Method = Annotated[
    Literal["POST", "GET", "PUT", "PATCH", "DELETE"],
    BeforeValidator(lambda value: value.upper() if isinstance(value, str) else value),
]
METHOD_NAMES = tuple((method, method) for method in METHODS)


class SideRequest(Spec):
    """One that is no part of the conversation."""

    url: Annotated[OptionalAddress, Ask("Address", "Empty: there is no such request.")] = ""
    method: Annotated[Method, Ask("Method", options=METHOD_NAMES)] = "POST"
    send_as: Annotated[Literal["json", "form"], AnyCase, Ask("Sent as", options=ENCODINGS)] = "json"
    body: Annotated[Values, Ask("Fields", noun="field")] = {}
    headers: Annotated[
        Headers,
        Ask("Headers", "On the agent's own host, the agent's headers are sent too.", noun="header"),
    ] = {}
    secrets: Annotated[
        dict[Name, Secret],
        Ask("Secrets", "One named password is written as {{ secrets.password }}.", noun="secret"),
    ] = {}

    @model_validator(mode="before")
    @classmethod
    def _keys_are_secrets(cls, data: Any, info: ValidationInfo) -> Any:
        return field_keys_as_secrets(path_keys_as_secrets(data, info))

    @model_validator(mode="after")
    def _goes_somewhere(self) -> Self:
        if not self.url and any(value for value in vars(self).values() if isinstance(value, dict)):
            raise ValueError("Give this request an address, or remove its rows.")
        keep_keys_secret(self, "url", placeholders(self.templates))
        return self

    @property
    def address(self) -> str:
        return self.url

    @property
    def templates(self) -> JsonValue:
        return [self.url, self.body]


class Opening(SideRequest):
    keep: Annotated[
        dict[Name, replies.Path],
        Ask(
            "Values to keep from its reply",
            "One named order is written as {{ opening.order }}, in later requests and scenarios.",
            example="$.order.id",
            noun="value",
        ),
    ] = {}
    keep_secret: Annotated[
        dict[Name, replies.Path],
        Ask(
            "Secrets to keep from its reply",
            "One named token is written as {{ secrets.token }}, also in a header. It is never "
            "stored or shown.",
            example="$.access_token",
            noun="kept secret",
        ),
    ] = {}


def revealed(secrets: Mapping[str, Secret], vault: Vault, url: str) -> dict[str, str]:
    return {name: vault.reveal(secret, url) for name, secret in secrets.items()}


def revealed_headers(headers: Headers, vault: Vault, url: str) -> dict[str, str]:
    """Only keys are masked. Another header's value may be an ordinary word in a transcript."""
    values = {name: vault.reveal(secret, url, mask=False) for name, secret in headers.items()}
    for name, value in values.items():
        is_random = _RANDOM.fullmatch(value) and not name.lower().endswith("id")
        if is_random or CREDENTIAL_NAME.search(name):
            vault.reveal(headers[name], url)
    return values


def lacking(template: JsonValue, values: Mapping[str, Any]) -> list[str]:
    """Placeholders for what was never given. A detail that one scenario lacks is no such thing."""

    def is_given(name: str) -> bool:
        group, _, rest = name.partition(".")
        if group in ("secrets", "opening"):
            return rest in values[group] or rest.partition(".")[0] in values[group]
        return group in values

    return [name for name in placeholders(template) if not is_given(name)]


def filled_request(
    url: str, headers: Mapping[str, str], values: Mapping[str, Any], **more: Any
) -> Request:
    """With no body yet. A saved header cannot be read until now, so only now is it checked."""
    for header, value in headers.items():
        for name in lacking(value, values):
            raise Halt(f"The header {header} holds {{{{ {name} }}}}, which is not known there.")
    filled = {name: fill_text(value, values) for name, value in headers.items()}
    return Request(fill_text(url, values, partial(quote, safe="")), b"", filled, **more)


def with_fields(request: Request, fields: JsonValue, send_as: str) -> Request:
    if isinstance(fields, dict) and request.method == "GET":
        mark = "&" if "?" in request.url else "?"
        return replace(request, url=f"{request.url}{mark}{_form(fields)}") if fields else request
    if not fields and request.method == "DELETE":
        return request
    if isinstance(fields, dict) and send_as == "form":
        return _with_body(request, _form(fields).encode(), FORM)
    if send_as == "text":
        return _with_body(request, as_text(fields).encode(), "text/plain; charset=utf-8")
    return replace(request, body=orjson.dumps(fields))


def _with_body(request: Request, body: bytes, media_type: str) -> Request:
    return replace(request, body=body, headers={"Content-Type": media_type, **request.headers})


def _form(fields: dict[str, JsonValue]) -> str:
    return urlencode({name: as_text(value) for name, value in fields.items() if value is not None})
