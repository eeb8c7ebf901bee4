import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.problems import Unfit
from studio.audit.models import AuditEntry
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item, Version
from studio.authoring.saving import saving
from studio.drafting.deciding import accept
from studio.drafting.models import Draft
from tests.studio.stock import add_drafts

PERSONA = KINDS["persona"]


def test_items_saved_together_get_keys_versions_and_audit_entries_of_their_own(team):
    old = team.add("persona", name="Ann")
    with saving(team.user) as saver:
        saver.save(PERSONA, {"name": "Anne"}, saver.stored("persona", "ann"), based_on=1)
        new = [saver.save(PERSONA, {"name": "Ann"}) for _ in range(2)]
    assert [item.key for item in new] == ["ann-2", "ann-3"]
    changed = Item.objects.get(pk=old.pk)
    assert (changed.name, changed.version, changed.content["name"]) == ("Anne", 2, "Anne")
    assert changed.updated_at > old.updated_at
    assert "Anne" in changed.words
    assert Version.objects.filter(item__key__startswith="ann").count() == 4
    entries = AuditEntry.objects.filter(what__contains="“Ann").order_by("pk")
    assert [entry.action for entry in entries] == ["created", "changed", "created", "created"]
    assert [team.client.get(entry.link).status_code for entry in entries] == [200] * 4


def test_one_can_refer_to_another_that_is_not_yet_written_and_a_refusal_saves_none(team):
    before = Item.objects.count()
    with pytest.raises(Unfit, match="no such journey"), saving(team.user) as saver:
        saver.save(KINDS["journey"], {"name": "Returns"})
        first = saver.save(KINDS["scenario"], {"name": "A", "goal": "B", "journey": "returns"})
        saver.write()
        saver.save(KINDS["scenario"], {"name": "A", "goal": "B", "journey": "refunds"})
    assert (first.key, Item.objects.count()) == ("a", before)


def test_accepting_many_drafts_takes_as_many_queries_as_accepting_one(team):
    team.connect_models()
    journey = team.add("journey", name="Returns")

    def queries(count):
        add_drafts(team, journey, count, random.Random(count))
        with CaptureQueriesContext(connection) as made:
            assert accept(Draft.objects.all(), team.user).kinds == {"scenario": count}
        return len(made)

    assert queries(1) == queries(30)
    assert Draft.objects.filter(state="accepted").values("item").distinct().count() == 31
