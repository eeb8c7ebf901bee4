"""From a suite file to items. All of it is saved, or none."""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils.text import slugify

from judging.problems import Unfit
from judging.suite import Suite, SuiteModel, SuiteSettings
from simulations.completions import Endpoint
from simulations.spec import Named, digest
from simulations.studio_agent.agent import StudioAgent
from simulations.studio_agent.settings import Behaviour
from studio.audit.log import record
from studio.authoring.actions import set_archived
from studio.authoring.catalogue import Catalogue
from studio.authoring.kinds import KINDS, Content
from studio.authoring.models import Item, Version
from studio.authoring.saving import Keys, Saver, saving
from studio.authoring.specs import SuiteItem
from studio.transfer.exporting import WITHOUT_SANDBOX
from studio.transfer.results import Imported, WouldReplace
from studio.transfer.secrets import data_of, with_secrets
from studio.transfer.versions import name_of, version_of
from studio.workspaces.models import User

# What comes after one of these looks in the database for all that came before.
_READ_BACK = ("model", "agent", "suite")


@transaction.atomic
def import_suite(suite: Suite, author: User | None, overwrite: bool = False) -> Imported:
    key = suite.key or _slug(suite.name)
    with saving(author, from_file=key) as saver:
        importer = _Importer(suite, key, author, saver)
        imported = importer.run()
    if importer.conflicts and not overwrite:
        raise WouldReplace(importer.conflicts)
    record(author, "imported", f"suite “{suite.name}”", imported.suite.get_absolute_url())
    return imported


class _Importer:
    def __init__(self, suite: Suite, key: str, author: User | None, saver: Saver) -> None:
        self.conflicts: list[Item] = []
        self._suite = suite
        self._author = author
        self._key = key
        self._saver = saver
        own = Version.objects.filter(from_file=key, number=F("item__version"))
        self._last_from_this_file = set(own.values_list("item", flat=True))
        self._saved: dict[tuple[str, str], Item] = {}
        self._keys: dict[tuple[str, str], str] = {}  # by kind, and the file's key or name
        self._result = Imported(Item())

    def run(self) -> Imported:
        suite = self._suite
        for kind, items in (
            ("article", suite.knowledge),
            ("persona", suite.personas),
            ("rubric", suite.rubrics),
            ("noise", suite.noises),
        ):
            for spec in items:
                self._add(kind, spec, data_of(spec))
        sandbox = self._add_sandbox()
        for journey in suite.journeys:
            self._add_journey(journey, sandbox)
        self._add_suite(self._add_models() | {"agent": self._add_agent()})
        return self._result

    def _add_sandbox(self) -> str | None:
        sandbox = self._suite.sandbox
        if not (sandbox.key or sandbox.tools or sandbox.collections):
            return None
        return self._add_labelled("sandbox", "sandbox", data_of(sandbox))

    def _add_models(self) -> Content:
        """The suite's choice of each."""
        choices = {}
        for role in ("customer", "judge"):
            if model := getattr(self._suite.models, role):
                choices[f"{role}_model"] = self._add_model(role, model)
        for role, kind in (("speech", "synthesiser"), ("transcription", "transcriber")):
            if model := getattr(self._suite.models, role):
                data = data_of(model) | {"temperature": None}
                choices[f"{role}_model"] = self._add_labelled(kind, role, data)
        return choices

    def _add_suite(self, choices: Content) -> None:
        suite = self._suite
        if suite.exported.versions:
            choices = dict(suite.exported.suite)
            choices.pop(WITHOUT_SANDBOX, None)
            choices |= self._still_there(choices)
        else:  # not whole journeys, which another suite's file may share
            choices["scenarios"] = [key for kind, key in self._saved if kind == "scenario"]
        usual = suite.usual_personas
        if usual is None:
            usual = [persona.key for persona in suite.personas]
        settings = {name: data_of(getattr(suite, name)) for name in SuiteSettings.model_fields}
        personas = self._refer("persona", usual)
        data = {"name": suite.name, **settings, **choices, "personas": personas}
        self._result.suite = item = self._save("suite", self._key, data)
        played = Catalogue().scenarios_of(SuiteItem.model_validate(item.content))
        beyond = (own for own in played if ("scenario", own["key"]) not in self._saved)
        self._result.beyond = [scenario["name"] for scenario in beyond]

    def _still_there(self, choices: Content) -> Content:
        """The suite as it was chosen, and any scenario that has been added to the file since."""
        known = Keys()
        kept = {
            f"{kind}s": [k for k in choices.get(f"{kind}s", []) if k in known[kind]]
            for kind in ("journey", "scenario")
        }
        tags = {tag.casefold() for tag in choices.get("tags", [])}
        for (kind, key), item in self._saved.items():
            if kind == "scenario" and key not in kept["scenarios"]:
                tagged = any(tag.casefold() in tags for tag in item.content["tags"])
                if not tagged and item.content["journey"] not in kept["journeys"]:
                    kept["scenarios"].append(key)
        return kept

    def _add_journey(self, journey: Any, sandbox: str | None) -> None:
        data = data_of(journey)
        for step in data["steps"]:
            step["cites"] = step["cites"] and self._refer("article", [step["cites"]])[0]
        without: Any = self._suite.exported.suite.get(WITHOUT_SANDBOX, [])
        scenarios = data.pop("scenarios")
        key = self._add(
            "journey", journey, data | {"sandbox": None if journey.key in without else sandbox}
        )
        for spec, scenario in zip(journey.scenarios, scenarios, strict=True):
            scenario |= {
                f"{kind}s": self._refer(kind, scenario[f"{kind}s"])
                for kind in ("rubric", "persona")
            }
            if noise := spec.call.noise:
                scenario["call"]["noise"] = self._refer("noise", [noise])[0]
            for citation in scenario["covers"]["passages"]:
                citation["article"] = self._refer("article", [citation["article"]])[0]
            own = spec.key if spec.key != spec.name else f"{key[:100]}-{_slug(spec.name)}"
            self._save("scenario", own, scenario | {"journey": key})

    def _add_model(self, role: str, model: SuiteModel) -> str:
        if not model.key and role == "judge" and model == self._suite.models.customer:
            role = "customer"
        return self._add_labelled("model", role, data_of(model))

    def _add_agent(self) -> str:
        agent = self._suite.agent
        data = data_of(agent)
        if isinstance(agent, StudioAgent):
            followed = [journey.key for journey in self._suite.journeys if agent.follows(journey)]
            data = {
                name: data[name]
                for name in ["name", "key", "kind", "concurrency", *Behaviour.model_fields]
            }
            order = agent.journeys or followed
            data |= {"model": self._model_of(agent), "journeys": self._refer("journey", order)}
        return self._add_labelled("agent", "agent", data)

    def _model_of(self, agent: StudioAgent) -> str | None:
        """The model that it has here already, if that is the one which the file describes."""
        endpoint = {
            name: data_of(getattr(agent, name)) for name in [*Endpoint.model_fields, "timeout"]
        }
        current = Item.objects.filter(kind="agent", key=agent.key).first()
        own = current.content.get("model") if current else ""
        models = Item.objects.filter(kind="model").order_by("archived", "pk")
        for model in sorted(models, key=lambda model: model.key != own):
            if all(
                model.content[name] == value
                for name, value in endpoint.items()
                if name != "api_key"
            ):
                return None if own is None and model == models[0] else model.key
        return self._add_labelled("model", "agent-model", endpoint)

    def _add_labelled(self, kind: str, role: str, data: Content) -> str:
        name = data.get("name") or f"{self._suite.name[:180]}: {role.replace('-', ' ')}"
        return self._save(
            kind, data.get("key") or f"{self._key[:180]}-{role}", data | {"name": name}
        ).key

    def _add(self, kind: str, spec: Named, data: Content) -> str:
        key = spec.key if spec.key != spec.name else _slug(spec.name)
        self._keys[kind, spec.key] = self._keys[kind, spec.name.casefold()] = key
        return self._save(kind, key, data).key

    def _refer(self, kind: str, names: list[str]) -> list[str]:
        return [self._keys.get((kind, n)) or self._keys.get((kind, n.casefold()), n) for n in names]

    def _save(self, kind: str, key: str, data: Content) -> Item:
        if (kind, key) in self._saved:
            if kind != "model":
                raise Unfit.because(
                    f"Two {KINDS[kind].plural} come to the key {key}. Give one its own."
                )
            return self._saved[kind, key]
        old = self._saver.stored(kind, key)
        was, safe = (old.version, self._may_replace(old)) if old else (0, True)
        lacking: list[str] = []
        data = with_secrets(data, old.content if old else None, lacking)
        item = self._saved[kind, key] = self._saver.save(KINDS[kind], data | {"key": key}, old)
        if kind in _READ_BACK:
            self._saver.write()
        if item.version != was:
            (self._result.changed if old else self._result.added).append(item)
            if not safe:
                self.conflicts.append(item)
        if item.archived and kind in ("journey", "scenario", "article", "suite"):
            self.conflicts.append(item)
            set_archived(item, False, self._author)
        if lacking:
            self._result.lacking_secrets.append(item)
        return item

    def _may_replace(self, item: Item) -> bool:
        """Its latest version came from this suite's file, or is the one that was exported."""
        exported = self._suite.exported.versions.get(name_of(item)) == version_of(item)
        return exported or item.pk in self._last_from_this_file


def _slug(name: str) -> str:
    return slugify(name, allow_unicode=True)[:90] or digest(name)[:8]
