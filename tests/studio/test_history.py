import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from studio.audit.log import record
from studio.authoring.history.versions import changes_between
from studio.authoring.history.words import compared
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from tests.studio.people import invite, teammate
from tests.studio.team import posted_by
from tests.voice.tones import hiss


def changes(team, item, **edits):
    before = item.content
    found = changes_between(KINDS[item.kind], before, team.edit(item, **edits).content)
    return [(" > ".join(change.place), change.before, change.after) for change in found]


def restore(team, item, number, seen):
    address = f"{item.get_absolute_url()}history/{number}/restore/"
    page = team.client.post(address, {"_version": seen}, follow=True)
    item.refresh_from_db()
    return page.text


def test_every_kind_has_a_history_and_can_be_restored(team):
    team.client.post("/sample/")
    team.connect_models()
    team.add("article", name="Fees", text="None.")
    team.add("schedule", name="Nightly", suite=Item.objects.filter(kind="suite")[0].key)
    team.add("webhook", name="Hook", url=team.server.url, signing_key="whsec_" + "A" * 32)
    team.add("noise", name="Hiss", audio=hiss())
    for kind in ("synthesiser", "transcriber"):
        team.add(kind, name="Tones", **team.server.model("tones"))
    for kind in KINDS:
        item = Item.objects.filter(kind=kind).first()
        first, name = item.content, item.name
        assert [change[1:] for change in changes(team, item, name="Else")] == [(name, "Else")]
        assert "How it began" in team.client.get(f"{item.get_absolute_url()}history/1/").text
        restore(team, item, 1, seen=2)
        assert (item.version, item.content) == (3, first)


def test_a_step_put_in_at_the_top_is_one_change(team):
    journey = team.add("journey", name="Returns", steps=["Ask.", "Tell."])
    assert changes(team, journey, steps=["Greet.", "Ask.", "Tell."]) == [
        ("Steps > Step 1", "", "Greet.")
    ]


def test_a_change_names_items_and_choices_as_the_form_does(team):
    assert changes(team, team.suite(), personas=["speaks-german"]) == [
        ("Personas", "", "Speaks German")
    ]


def test_a_secret_is_said_to_have_changed_and_is_never_shown(team):
    model = team.add("model", name="M", **team.server.model("judge") | {"api_key": "first-key-1"})
    assert changes(team, model, api_key="second-key-2") == [
        ("API key", "(a secret)", "(another secret)")
    ]
    for address in ("/audit/", f"/models/{model.pk}/history/", f"/models/{model.pk}/history/1/"):
        assert "-key-" not in team.client.get(address).text


def test_records_are_counted_and_the_first_are_listed(team):
    old = {"a": {"state": "sent", "total": 5}, "gone": {"state": "lost"}}
    new = {"a": {"state": "paid", "total": 5}} | {f"n{n}": {"total": n} for n in range(30)}
    sandbox = team.add("sandbox", name="Shop", collections=[{"name": "orders", "records": old}])
    found = changes(team, sandbox, collections=[{"name": "orders", "records": new}])
    assert found[0][2] == "31 records: 30 added, 1 changed, 1 removed. The first 20 follow."
    assert found[1] == ("Records > orders > a", 'state: "sent"', 'state: "paid"')
    assert len(found) == 21


def test_marked_words_are_the_whole_difference():
    chance = random.Random(6)
    for _ in range(300):
        texts = ["".join(chance.choices("ab é.\n", k=chance.randrange(30))) for _ in range(2)]
        sides = compared(*texts)
        assert ["".join(stretch.text for stretch in side) for side in sides] == texts
        assert len({"".join(s.text for s in side if not s.changed) for side in sides}) == 1


def test_history_says_who_and_keeps_text_as_text(team):
    persona = team.edit(team.add("persona", name="Calm"), description="<b>Loud</b>")
    page = team.client.get(f"/personas/{persona.pk}/history/").text
    assert "<ins>&lt;b&gt;Loud&lt;/b&gt;</ins>" in page
    assert "owner@example.com, <time" in page


def test_a_restore_does_not_replace_a_version_that_was_not_seen(team):
    persona = team.edit(team.edit(team.add("persona", name="One"), name="Two"), name="Three")
    assert "was not restored" in restore(team, persona, 1, seen=2)
    assert persona.name == "Three"


class Clash:
    """The owner has a suite's form open, and somebody else saves it first."""

    def __init__(self, team):
        self.team, self.item = team, team.suite()
        self.url = self.item.get_absolute_url()
        self.opened = team.form(self.url)

    def meet(self, theirs, mine):
        self.team.edit(self.item, **theirs)
        self.page = self.team.client.post(self.url, self.opened | mine)

    def press(self, *buttons):
        posted = posted_by(self.page) | dict.fromkeys(buttons, "")
        self.page = self.team.client.post(self.url, posted)
        self.item.refresh_from_db()
        return self.item.content


@pytest.fixture
def clash(team):
    return Clash(team)


def test_a_conflict_shows_their_change_and_keeps_what_was_typed(clash):
    clash.meet({"trials": 7}, {"name": "Mine"})
    assert "<ins>7</ins>" in clash.page.text
    assert posted_by(clash.page)["name"] == ["Mine"]
    assert clash.team.item("suite", "suite").name == "Suite"


@pytest.mark.parametrize(("buttons", "trials"), [(["_both"], 7), ([], 1)])
def test_one_keeps_both_or_saves_over_theirs(clash, buttons, trials):
    clash.meet({"trials": 7}, {"name": "Mine"})
    saved = clash.press(*buttons)
    assert (saved["name"], saved["trials"]) == ("Mine", trials)


def test_a_field_that_both_changed_is_named(clash):
    clash.meet({"name": "Theirs", "trials": 7}, {"name": "Mine"})
    assert 'You both changed <a href="#field-name">' in clash.page.text
    saved = clash.press("_both")
    assert (saved["name"], saved["trials"]) == ("Mine", 7)


def test_a_third_save_during_a_conflict_is_not_lost(clash):
    clash.meet({"trials": 7}, {"name": "Mine"})
    clash.team.edit(clash.item, personas=["speaks-german"])
    assert clash.press("_both")["name"] == "Suite"
    saved = clash.press("_both")
    assert (saved["name"], saved["trials"], saved["personas"]) == ("Mine", 7, ["speaks-german"])


def test_a_mistake_made_during_a_conflict_loses_neither_side(clash):
    clash.meet({"trials": 7}, {"name": "Mine"})
    refused = clash.team.client.post(clash.url, posted_by(clash.page) | {"name": "", "_both": ""})
    clash.team.client.post(clash.url, posted_by(refused) | {"name": "Mine"})
    saved = clash.team.item("suite", "suite").content
    assert (saved["name"], saved["trials"]) == ("Mine", 7)


def test_a_secret_typed_before_a_conflict_is_saved_after_it(team):
    model = team.add("model", name="M", **team.server.model("judge") | {"api_key": "first-key-1"})
    url, old = model.get_absolute_url(), model.content["api_key"]
    mine = team.form(url) | {"api_key": "second-key-2"}
    team.edit(model, name="Theirs")
    team.client.post(url, posted_by(team.client.post(url, mine)) | {"_both": ""})
    model.refresh_from_db()
    assert model.name == "Theirs"
    assert model.content["api_key"] not in (old, None)


def logged(client, **filters):
    return [f"{e.action} {e.what}" for e in client.get("/audit/", filters).context["page"]]


def test_the_audit_log_tells_of_items_members_and_invitations(team, outsider):
    persona, other = team.edit(team.add("persona", name="A"), name="B"), teammate("editor")
    other.post(f"/personas/{persona.pk}/archive/")
    invite(team.client)
    team.client.post(f"/members/{other.member.pk}/role/", {"role": "viewer"})
    team.client.post(f"/members/{other.member.pk}/remove/")
    assert logged(team.client, actor=team.user.pk) == [
        "removed editor@team.example.com",
        "changed the role of editor@team.example.com",
        "invited new@example.com",
        "changed persona “B”",
        "created persona “A”",
        "signed in to Greenroom",
    ]
    assert logged(team.client, action="archived") == ["archived persona “B”"]
    assert logged(team.client, q="NEW@") == ["invited new@example.com"]
    assert logged(outsider, q="new@") == []


def test_the_audit_log_is_paged_at_a_fixed_cost(team):
    for number in range(60):
        record(team.user, "counted", str(number))
    costs = set()
    for page, length in ((1, 50), (2, 10)):
        with CaptureQueriesContext(connection) as queries:
            assert len(logged(team.client, action="counted", page=page)) == length
        costs.add(len(queries))
    assert len(costs) == 1
