"""The job that drafts. Each part is stored as it is answered, so another job can carry on."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import connections, transaction
from django.db.models import QuerySet

from judging.drafting.asking import DraftResponse, ask_each
from judging.drafting.prompt import DraftRequest
from judging.drafting.sifting import Drafted
from simulations.model import ModelClient
from simulations.sandbox.spec import Sandbox
from simulations.secrets import Vault
from studio.audit.log import record
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.authoring.records import sandbox_named
from studio.authoring.specs import ModelItem
from studio.drafting.known import journeys_by_ref, known_to
from studio.drafting.models import Batch, Draft, Part
from studio.jobs.models import Job
from studio.jobs.running import Progress, jobs_of, start_job
from studio.outbound import studio_facilities
from studio.workspaces.locking import lock_workspace
from studio.workspaces.models import User
from studio.workspaces.secrets import vault_for


def job_of(batch: Batch) -> Job | None:
    return jobs_of(generate).filter(subject=str(batch.pk)).last()


@transaction.atomic
def start(batch: Batch, user: User, again: bool = False) -> None:
    """With `again`, the parts that yielded nothing are asked once more."""
    lock_workspace()
    if (job := job_of(batch)) and job.is_open:
        return
    if again:
        batch.parts.filter(state=Part.State.EMPTY).update(state=Part.State.WAITING, notes=[])
    if calls := _waiting(batch).count():
        Batch.objects.filter(pk=batch.pk).update(stopping=False)
        start_job(generate, str(batch.pk), {"batch": batch.pk}, user)
        record(
            user, "generated", f"drafts from {batch.title}", batch.get_absolute_url(), calls=calls
        )


def stop(batch: Batch) -> None:
    Batch.objects.filter(pk=batch.pk).update(stopping=True)


def _waiting(batch: Batch) -> QuerySet[Part]:
    return batch.parts.filter(state=Part.State.WAITING).order_by("pk")


def generate(given: dict[str, Any], progress: Progress) -> None:
    batch = Batch.objects.select_related("model", "sandbox").get(pk=given["batch"])
    model, work = (
        ModelItem.model_validate(batch.model.content),
        _Work(batch, list(_waiting(batch)), progress.step),
    )
    progress.total = batch.parts.count()
    progress.done = progress.total - len(work.parts)

    async def ask(vault: Vault) -> None:
        async with studio_facilities() as shared:
            client = ModelClient(model, shared, vault)
            await ask_each(len(work.parts), work.question, work.keep, client, vault)

    asyncio.run(ask(vault_for(model)))


@contextmanager
def _on_a_passing_thread() -> Iterator[None]:
    try:
        yield
    finally:
        connections.close_all()


@dataclass
class _Work:
    batch: Batch
    parts: list[Part]
    step: Callable[[], None]

    @_on_a_passing_thread()
    def question(self, number: int) -> DraftRequest | None:
        if Batch.objects.filter(pk=self.batch.pk, stopping=True).exists():
            return None
        part, paths = self.parts[number].source, self.batch.paths
        if part.journey:
            item = Item.objects.get(kind="journey", key=part.journey)
            journey = KINDS["journey"].parse(item.content)
            return DraftRequest(part, paths, sandbox_named(journey.sandbox) or Sandbox(), journey)
        names = [journey.name for journey in journeys_by_ref().values()]
        return DraftRequest(
            part, paths, sandbox_named(self._sandbox) or Sandbox(), journey_names=names
        )

    @property
    def _sandbox(self) -> str | None:
        return self.batch.sandbox.key if self.batch.sandbox else None

    @_on_a_passing_thread()
    def keep(self, number: int, answer: DraftResponse) -> None:
        part = self.parts[number]
        with transaction.atomic():
            lock_workspace()
            # A worker that was given up on may still be at it.
            if (ours := _waiting(self.batch).filter(pk=part.pk)).exists():
                drafts, notes = answer.sifted(known_to(part))
                for drafted in drafts:
                    self._store(part, drafted)
                yielded = any(drafted.kind == "scenario" for drafted in drafts)
                ours.update(state=Part.State.DRAFTED if yielded else Part.State.EMPTY, notes=notes)
        self.step()

    def _store(self, part: Part, drafted: Drafted) -> None:
        earlier = Draft.objects.filter(ref=drafted.ref).first()
        draft = earlier or Draft(workspace_id=part.workspace_id, part=part, **vars(drafted))
        if drafted.kind == "journey":
            sandbox = earlier.content["sandbox"] if earlier else self._sandbox
            draft.content = drafted.content | {"sandbox": sandbox}
        draft.save()
