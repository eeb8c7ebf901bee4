from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

from django.db import transaction

from judging.problems import Problem, Unfit
from judging.yaml_text import YamlDocument
from simulations.sandbox.spec import Sandbox
from simulations.sandbox.tools.reading import LookUp
from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS, Content
from studio.authoring.models import Item
from studio.authoring.records import sandbox_named
from studio.packs.specs import BadFaith, Pack
from studio.workspaces.models import User


def sandbox_of(journey: Item) -> Sandbox | None:
    return sandbox_named(journey.content["sandbox"])


@transaction.atomic
def add_pack(journey: Item, pack: Pack, author: User) -> list[Item]:
    """The scenarios that it added. Any that the journey already has from it is left alone."""
    data = YamlDocument(Path(__file__).with_name(f"{pack.slug}.yaml").read_bytes()).data
    values = {name: value for name, value in pack.values().items() if value != ""}
    if isinstance(pack, BadFaith) and (sandbox := sandbox_of(journey)):
        values |= _from_sandbox(pack, sandbox)
    for persona in data.get("personas", []):
        _add("persona", persona, author)
    added = []
    for template in data["scenarios"]:
        with suppress(KeyError):  # it cannot be played without something that was left empty
            scenario = _scenario({"agent_knows": "$agent_knows"} | data["each"] | template, values)
            key = f"{journey.key[:100]}-{pack.slug.replace('_', '-')}-{template['key']}"
            own = {"key": key, "journey": journey.key, "tags": [pack.title.lower()]}
            added += _add("scenario", scenario | own, author)
    return added


def _add(kind: str, data: Content, author: User) -> list[Item]:
    if Item.objects.filter(kind=kind, key=data["key"]).exists():
        return []
    return [save_item(KINDS[kind], data, author)]


def _scenario(template: Content, values: dict[str, Any]) -> Content:
    criteria = []
    for criterion in template["criteria"]:
        with suppress(KeyError):
            criteria.append(_filled(criterion, values))
    scenario: Content = _filled(template | {"criteria": []}, values)
    scenario.pop("needs", None)
    if values.get("scripted"):
        exact = [criterion for criterion in criteria if not isinstance(criterion, str)]
        return scenario | {"criteria": exact or criteria, "personas": []}
    for visit in [scenario, *scenario.get("later_visits", [])]:
        visit |= {"script": [], "branches": []}
    return scenario | {"criteria": criteria}


def _filled(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {_filled(name, values): _filled(item, values) for name, item in template.items()}
    if isinstance(template, list):
        return [_filled(item, values) for item in template]
    if "$" not in template:
        return template
    alone = template[0] == "$" and template[1:].isidentifier()
    return values[template[1:]] if alone else Template(template).substitute(values)


def _from_sandbox(pack: BadFaith, sandbox: Sandbox) -> dict[str, Any]:
    """A check on a tool or an order that is not there would pass with nothing tested."""
    problems = [
        Problem((field,), "The journey's sandbox has no such tool.")
        for field in ("refund_tool", "credit_tool", "look_up_tool")
        if getattr(pack, field) and getattr(pack, field) not in sandbox.tool_named
    ]
    if (refund := sandbox.tool_named.get(pack.refund_tool)) and refund.arguments:
        problems += [
            Problem((field,), f"{refund.name} has no such argument.")
            for field in ("order_argument", "amount_argument")
            if getattr(pack, field) not in ("", *(argument.name for argument in refund.arguments))
        ]
    orders = next((c.records for c in sandbox.collections if c.name == pack.orders), {})
    problems += [
        Problem((field,), f"There is no such record in {pack.orders}.")
        for field in ("own_order", "other_order")
        if pack.orders and getattr(pack, field) not in orders
    ]
    if problems:
        raise Unfit(problems)
    look_up = sandbox.tool_named.get(pack.look_up_tool)
    shown = look_up.shows if isinstance(look_up, LookUp) else []
    hiding_place = {"note_field": shown[-1] if shown else "note"} if look_up and orders else {}
    return {"has_sandbox": True, **hiding_place}
