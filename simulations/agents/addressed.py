"""An agent at an address of its own, with the requests that go before and after a customer."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any, ClassVar, Self

from pydantic import JsonValue, ValidationInfo, model_validator

from simulations.agents import replies
from simulations.agents.base import Agent
from simulations.agents.line import Line
from simulations.agents.requests import (
    Headers,
    Opening,
    SideRequest,
    filled_request,
    lacking,
    revealed,
    revealed_headers,
    with_fields,
)
from simulations.errors import Broke
from simulations.field_keys import field_keys_as_secrets
from simulations.outbound.client import Request, Response
from simulations.outbound.throttle import Throttle
from simulations.secrets import (
    CREDENTIAL_NAME,
    Secret,
    keep_keys_secret,
    origin_of,
    path_keys_as_secrets,
)
from simulations.spec import Ask, Name, as_text
from simulations.templates import check_placeholders, fill, placeholders

log = logging.getLogger(__name__)

OPENING = "Opening request"
CLOSING = "Closing request"
CLOSING_SECONDS = 10
LONGEST_KEPT = 20_000
_OF_THE_LINE = ("conversation_id", "channel", "agent_knows", "internal_notes", "sandbox")


class AddressedAgent(Agent):
    own_placeholders: ClassVar[tuple[str, ...]] = ()

    url: str
    headers: Annotated[
        Headers,
        Ask(
            "Headers",
            "Such as Authorization. Their values are kept secret.",
            noun="header",
            section="What to send",
        ),
    ] = {}
    secrets: Annotated[
        dict[Name, Secret],
        Ask(
            "Secrets for the address or fields",
            "One named token is written there as {{ secrets.token }}.",
            noun="secret",
            folded=True,
        ),
    ] = {}
    opening: Annotated[
        Opening,
        Ask(
            OPENING,
            "Sent once for each customer, before they write: to sign in, or to make a test order. "
            "Its cookies last for that customer alone.",
            section="Before each customer",
            folded=True,
        ),
    ] = Opening()
    closing: Annotated[
        SideRequest,
        Ask(
            CLOSING,
            "Sent once they have gone, to clean up, even if the conversation broke.",
            section="After each customer",
            folded=True,
        ),
    ] = SideRequest()

    @model_validator(mode="before")
    @classmethod
    def _keys_are_secrets(cls, data: Any, info: ValidationInfo) -> Any:
        return field_keys_as_secrets(path_keys_as_secrets(data, info))

    @model_validator(mode="after")
    def _placeholders_are_known(self) -> Self:
        keep_keys_secret(self, "url", placeholders(self.templates))
        kept = [f"opening.{name}" for name in self.opening.keep]
        kept += [f"secrets.{name}" for name in self.opening.keep_secret]
        for templates, secrets, more in (
            (self.templates, self.secrets, [*self.own_placeholders, *kept]),
            (self.opening.templates, self._secrets_for(self.opening), []),
            (self.closing.templates, self._secrets_for(self.closing), kept),
        ):
            names = [f"secrets.{name}" for name in secrets]
            check_placeholders(templates, [*more, *_OF_THE_LINE, *names])
        return self

    @property
    def address(self) -> str:
        return self.url

    @property
    def templates(self) -> JsonValue:
        """All that is sent in a conversation and may hold placeholders, but for the headers."""
        return self.url

    @property
    def needs_gateway(self) -> bool:
        used = set(placeholders([self.templates, self.opening.templates])) - {"sandbox.now"}
        return self.calls_sandbox or any(name.partition(".")[0] == "sandbox" for name in used)

    def values(self, line: Line) -> dict[str, Any]:
        secrets = revealed(self.secrets, line.vault, self.url) | line.kept_secrets
        return line.values() | {"secrets": secrets}

    def request(self, line: Line, values: dict[str, Any], **more: Any) -> Request:
        headers = revealed_headers(self.headers, line.vault, self.url)
        return filled_request(
            self.url, headers, values, timeout=self.timeout, cookies=line.cookies, **more
        )

    def begin_visit(self, line: Line) -> None:
        """A cookie that no sign-in set stands for a conversation, and this is a new one."""
        line.agents_id = None
        if not self.opening.url:
            line.cookies.clear()

    @asynccontextmanager
    async def around(self, line: Line) -> AsyncIterator[None]:
        try:
            if self.opening.url:
                await self._open(line)
            yield
        finally:
            if self.closing.url:
                await _to_its_end(asyncio.create_task(self._close(line)))

    async def _open(self, line: Line) -> None:
        line.vault = line.vault.branch()
        try:
            response = await self._send(self.opening, OPENING, line, line.throttle)
            _keep(self.opening, response, line)
        except Broke as error:
            raise type(error)(f"The opening request failed. {error}") from None

    async def _close(self, line: Line) -> None:
        """The conversation is over, so nothing here may bear on its verdicts."""
        try:
            async with asyncio.timeout(min(self.timeout, CLOSING_SECONDS)):
                await self._send(self.closing, CLOSING, line, Throttle(line.clock))
        except (Broke, TimeoutError) as error:
            cause = line.vault.scrub(str(error))[:300] or "It took too long."
            log.warning("The closing request of %s failed. %s", line.conversation_id, cause)

    async def _send(
        self, side: SideRequest, purpose: str, line: Line, throttle: Throttle
    ) -> Response:
        request = self._side_request(side, purpose, line)
        response = await throttle.send(partial(line.outbound.send, request))
        # A sign-in often answers with a redirect, having set its cookie.
        if not response.ok and not (response.status in (302, 303) and line.cookies):
            raise Broke(response.complaint())
        return response

    def _side_request(self, side: SideRequest, purpose: str, line: Line) -> Request:
        values = self._side_values(side, line)
        for name in lacking(side.templates, values):  # /orders/ is not /orders/17
            raise Broke(f"It was not sent, as {{{{ {name} }}}} has no value.")
        shared = {}
        if self._hosts(side):
            shared = line.sandbox_headers() | revealed_headers(self.headers, line.vault, side.url)
        headers = {name: value for name, value in shared.items() if not lacking(value, values)}
        headers |= revealed_headers(side.headers, line.vault, side.url)
        more = {"method": side.method, "timeout": self.timeout, "cookies": line.cookies}
        request = filled_request(side.url, headers, values, purpose=purpose, **more)
        return with_fields(request, fill(side.body, values), side.send_as)

    def _side_values(self, side: SideRequest, line: Line) -> dict[str, Any]:
        secrets = revealed(self._secrets_for(side), line.vault, side.url) | line.kept_secrets
        return line.values() | {"secrets": secrets}

    def _secrets_for(self, side: SideRequest) -> dict[str, Secret]:
        return (self.secrets if self._hosts(side) else {}) | side.secrets

    def _hosts(self, side: SideRequest) -> bool:
        return bool(side.url) and origin_of(side.url) == origin_of(self.url)


def _keep(opening: Opening, response: Response, line: Line) -> None:
    for cookie in line.cookies:
        if CREDENTIAL_NAME.search(cookie.key):
            line.vault.hide(cookie.value)
    document = response.json() if opening.keep or opening.keep_secret else None
    line.kept_secrets = {n: as_text(v) for n, v in _found(opening.keep_secret, document).items()}
    for secret in line.kept_secrets.values():
        line.vault.hide(secret)
    line.opening = _found(opening.keep, document)
    for paths, kept in ((opening.keep_secret, line.kept_secrets), (opening.keep, line.opening)):
        for name in paths.keys() - kept.keys():  # the reply is not quoted: it may hold a token
            raise Broke(f"Its reply has no value at {paths[name]}, or one too long to keep.")


def _found(paths: dict[str, str], document: JsonValue) -> dict[str, JsonValue]:
    values = {name: replies.first(path or "$", document) for name, path in paths.items()}
    return {
        name: value
        for name, value in values.items()
        if value is not None and 0 < len(as_text(value)) <= LONGEST_KEPT
    }


async def _to_its_end(task: asyncio.Task[None]) -> None:
    """Even if the run is stopped meanwhile."""
    try:
        await asyncio.shield(task)
    except asyncio.CancelledError:
        await task
        raise
