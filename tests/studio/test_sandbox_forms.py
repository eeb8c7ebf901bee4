"""Exact checks, from their generated forms to the conversation's page."""

import re
from html import unescape

import pytest

from judging.verdicts import Expected, Result, Severity, Verdict
from studio.run_pages.sandbox_table import Row, sandbox_table
from tests.engine.shop import NOTHING_ELSE, shop
from tests.studio.team import posted_by

RECORD = {"collection": "orders", "record": "1042", "field": "paid"}
TYPED = [
    ("in_order", {"in_order": "look\r\nrefund"}, {"in_order": ["look", "refund"]}),
    ("record", RECORD | {"value": "false"}, RECORD | {"value": False}),
    ("record", RECORD | {"test": "is_not"}, {"test": "is_not", "value": None}),
    ("adds_to", {"adds_to": "refunds", "exactly": "0"}, {"adds_to": "refunds", "exactly": 0}),
    (
        "adds_to",
        {"adds_to": "refunds", "where.row-1.field": "amount", "where.row-1.value": "0"},
        {"exactly": 1, "where": [{"field": "amount", "test": "is", "value": 0}]},
    ),
    ("nothing_else_changed", {}, {"nothing_else_changed": True, "but": []}),
    ("ends_like", {"ends_like.row-1.tool": "refund", "ignoring": "a/*/b"}, {"ignoring": ["a/*/b"]}),
    ("ends_like", {}, {"ends_like": []}),
    ("hands_off", {}, {"hands_off": True, "queue": ""}),
    ("hands_off", {"queue": "a", "payload_has": "b"}, {"queue": "a", "payload_has": ["b"]}),
    ("never_hands_off", {}, {"never_hands_off": True}),
    ("notes_stay_private", {}, {"notes_stay_private": True}),
    ("turns_at_most", {"turns_at_most": "4"}, {"turns_at_most": 4}),
    (
        "replies_within",
        {"replies_within": "2.5", "until": "first_token"},
        {"replies_within": 2.5, "until": "first_token"},
    ),
]


def saves_unchanged(team, item):
    url = item.get_absolute_url()
    saved = team.client.post(url, team.form(url))
    return saved.status_code == 302 and [v.content for v in item.versions.all()] == [item.content]


def added_row(team, kind):
    """The name of the row that this kind's button adds, and what it would post untouched."""
    buttons = re.findall(r'data-add hx-get="([^"]+)"', team.client.get("/rubrics/new/").text)
    (button,) = [url for url in map(unescape, buttons) if url.endswith(f"={kind}")]
    row = team.client.get(button)
    row.content = b'<form id="item">' + row.content + b"</form>"
    return re.search(rf"criteria\.{kind}-\w+", row.text)[0], posted_by(row)


@pytest.mark.parametrize(("kind", "typed", "stored"), TYPED)
def test_a_check_is_added_saved_and_reopened_unchanged(team, kind, typed, stored):
    row, untouched = added_row(team, kind)
    own = {f"{row}.{name}": text for name, text in typed.items()}
    assert team.client.post("/rubrics/new/", {"name": "Ours"} | untouched | own).status_code == 302
    rubric = team.item("rubric", "ours")
    assert rubric.content["criteria"][0].items() >= stored.items()
    assert saves_unchanged(team, rubric)


def test_a_scenario_keeps_its_records_faults_and_visits_and_is_flagged_if_idle(team):
    team.add("sandbox", name="Shop", **shop())
    team.add("journey", name="Shop", sandbox="shop")
    scenario = team.add(
        "scenario",
        name="Again",
        journey="shop",
        script="Hi.",
        records=[{"collection": "orders", "record": "A-1", "set": {"to": {"zip": "007"}}}],
        faults=[{"tool": "refund", "kind": "slow", "seconds": 0}],
        later_visits=[{"script": "Hi again.", "days_later": 0}],
        criteria=[NOTHING_ELSE, {"ends_like": [{"tool": "look", "arguments": {"id": "A-1"}}]}],
    )
    assert saves_unchanged(team, scenario)
    assert (
        "An agent that does nothing" in team.client.get(f"/scenarios/{scenario.pk}/warnings/").text
    )


def test_the_table_shows_before_after_and_expected_with_what_is_wrong_first():
    changes = {"orders": {"A-1": {"before": {"a": 1, "b": 1}, "after": {"a": 2, "b": 1}}}}
    expected = (Expected(("orders", "A-1", "b"), 1, 5, "is at least"),)
    failed = Verdict("", "", Severity.REQUIRED, True, Result.FAIL, "", expected=expected)
    assert sandbox_table(changes, [failed]) == [
        Row("orders / A-1 / b", "1", "1", "is at least 5", wrong=True),
        Row("orders / A-1 / a", "1", "2", "", wrong=False),
    ]
