import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from studio.judges.again import Again, judge_again
from studio.review import bulk, search, watching
from studio.review.intake import draw_spot_checks
from studio.review.models import Indexed, Review, Ticket
from studio.runs.models import Conversation, Run
from tests.stand_in import Reply, judging
from tests.studio.people import teammate
from tests.studio.reviewing import FAILS, boxes, done_next, listed, of, on_many, verdict_url
from tests.studio.team import work

OTHERWISE = {"criteria": [{"says": "voucher"}]}


def test_failures_come_first_under_their_gravest_criterion_and_spot_checks_last(team):
    grave = {"criteria": [{"says": "refund"}, {"says": "manager", "severity": "critical"}]}
    unjudged = {"criteria": [{"calls": "refund", "at_most": 0}]}
    suite = team.suite({}, unjudged, FAILS, OTHERWISE, FAILS, grave, agent={"tool_calls": ""})
    team.play(suite)
    assert listed(team.client) in ([6, 3, 5, 4, 2, 1], [6, 4, 3, 5, 2, 1])
    page = team.client.get("/review/").text
    headings = re.findall(r'">([\w ]+)</span> <bdi>(.*?)</bdi>', page)
    assert [word for word, _ in headings] == [
        "Critical",
        "Failed",
        "Failed",
        "Unjudged",
        "Spot check",
    ]
    assert "manager" in headings[0][1]
    assert '<span id="review-count" class="badge">6</span>' in page


def test_a_runs_failures_open_at_the_head_of_its_queue_and_then_at_its_first(team):
    grave = {"criteria": [{"says": "manager", "severity": "critical"}]}
    run = team.play(team.suite({}, FAILS, FAILS, grave))
    failures = f"/runs/{run.pk}/failures/"
    assert failures in team.client.get(run.get_absolute_url()).text
    for number in (4, 2, 3, 2):
        opened = team.client.get(failures).url
        assert opened == of(number).get_absolute_url()
        team.client.post(f"{opened}done/")


def test_a_tenth_of_the_passes_are_spot_checks_and_stay_the_same_ones(team):
    run = team.play(team.suite(trials=50))
    drawn = boxes(team.client)
    draw_spot_checks(run)
    assert len(drawn) == 5
    assert boxes(team.client) == drawn
    assert len(boxes(team.client, outcome="passed")) == 50


def test_an_attempt_that_was_replaced_as_invalid_is_offered_but_an_error_only_if_asked(team):
    team.server.judge.replies(judging(customer="broke"), judging())
    team.play(team.suite({"goal": "Find it."}, **team.connect_models()))
    assert listed(team.client, outcome="invalid") == [1]
    assert listed(team.client) == [1, 1]
    team.server.agent.replies(Reply("Down", status=500))
    broken = team.play(team.item("suite", "suite"))
    assert listed(team.client, run=broken.pk) == []
    assert listed(team.client, outcome="error") == [1, 1, 1]


def test_a_split_vote_reaches_the_queue_even_on_an_advisory_criterion(team):
    criteria = [{"says": "depot"}, {"judged": "It is warm.", "severity": "advisory"}]
    run = team.play(team.suite({"criteria": criteria}, **team.connect_models()))
    on_many(team.client, "done", boxes(team.client))
    team.server.judge.replies(judging(c2="fail"), judging())
    judge_again(run, Again(votes=2))
    work()
    assert of(1).outcome == "passed"
    assert listed(team.client, outcome="unjudged") == listed(team.client) == [1]


def test_a_new_failure_from_a_new_judging_opens_what_was_done_and_the_old_judging_is_shown(team):
    run = team.play(team.suite(FAILS))
    done_next(team.client, of(1))
    assert listed(team.client) == []
    team.edit(team.item("scenario", "scenario-1"), **OTHERWISE)
    judge_again(run, Again())
    work()
    assert listed(team.client) == [1]
    earlier = team.client.get(of(1).get_absolute_url()).text.partition("An earlier judging")[2]
    assert "refund" in earlier.partition("</details>")[0]


def test_each_filter_narrows_the_queue(team):
    suite, colleague = team.suite(FAILS, OTHERWISE), teammate("reviewer")
    first, _ = team.play(suite), team.play(suite)
    one = first.conversations.get(scenario="scenario-1")
    team.client.post(f"{one.get_absolute_url()}assign/", {"assignee": colleague.member.user_id})
    assert sorted(listed(team.client, run=first.pk)) == [1, 2]
    assert listed(team.client, criterion=one.failed_criteria[0]) == [1, 1]
    assert listed(team.client, suite="another") == []
    assert len(listed(team.client, suite="suite")) == 4
    assert listed(colleague, assignee="me") == [1]
    assert listed(team.client, assignee=colleague.member.user_id) == [1]
    assert len(listed(team.client, assignee="nobody")) == 3
    assert "1 conversation is assigned to you" in colleague.get("/inbox/").text


@pytest.mark.parametrize("odd", ["\0", "'\\:*&!", "9" * 18, "²", "%s", "-1", "0"])
def test_a_mangled_link_still_gives_a_page(team, odd):
    team.play(team.suite(FAILS))
    for name in ("q", "run", "suite", "criterion", "outcome", "assignee", "status", "page"):
        for address in ("/review/", f"{of(1).get_absolute_url()}review/"):
            assert team.client.get(address, {name: odd}).status_code == 200


def test_a_link_past_the_end_gives_the_last_page(team, monkeypatch):
    monkeypatch.setattr("studio.review.queue_page.PAGE", 2)
    assert listed(team.client, page=3) == []
    team.play(team.suite(FAILS, FAILS, FAILS, FAILS))
    assert [listed(team.client, page=n) for n in (1, 2, 3)] == [[1, 2], [3, 4], [3, 4]]


def test_only_a_member_who_may_review_can_be_assigned(team, outsider):
    team.play(team.suite(FAILS))
    for user in (teammate("viewer").member.user_id, outsider.session["_auth_user_id"]):
        answer = team.client.post(f"{of(1).get_absolute_url()}assign/", {"assignee": user})
        assert 'class="error"' in answer.text
    assert not Ticket.objects.exists()


def test_done_next_records_agreement_and_goes_on_even_after_an_override(team):
    team.play(team.suite(FAILS, FAILS, FAILS))

    def override():
        team.client.post(f"{verdict_url(of(2))}/override/", {"result": "pass", "reason": "Fine."})

    assert str(of(3).pk) in done_next(team.client, of(2), meanwhile=override)
    assert str(of(1).pk) in done_next(team.client, of(3))
    assert done_next(team.client, of(1)) == "/review/?"
    assert [review.action for review in Review.objects.all()] == ["override", "agree", "agree"]
    assert sorted(listed(team.client, status="done")) == [1, 2, 3]


def test_done_next_passes_over_what_a_colleague_has_open_or_was_given(team):
    team.play(team.suite(FAILS, FAILS, FAILS, FAILS))
    colleague = teammate("reviewer").member.user
    watching.watch(of(2), colleague, "socket")
    team.client.post(f"{of(3).get_absolute_url()}assign/", {"assignee": colleague.pk})
    assert f"{colleague} has it open" in team.client.get("/review/").text
    assert str(of(4).pk) in done_next(team.client, of(1))


def test_a_bulk_override_changes_only_the_listed_verdicts_and_says_what_it_left(team):
    both = {"criteria": [{"says": "refund", "severity": "critical"}, {"says": "voucher"}]}
    team.play(team.suite(FAILS, both, {}))
    on_many(team.client, "override", boxes(team.client), result="pass", reason="Too strict.")
    page = team.client.get("/review/").text
    assert "2 conversations overridden" in page
    assert "1 left unchanged" in page
    assert [of(n).outcome for n in (1, 2, 3)] == ["passed", "failed", "passed"]
    assert Run.objects.get().summary["counts"]["passed"] == 2


def test_bulk_actions_take_all_that_match_and_marking_done_is_no_agreement(team):
    team.play(team.suite(FAILS, trials=60))
    on_many(team.client, "assign", [], everything="on", assignee=team.user.pk)
    on_many(team.client, "done", [], everything="on")
    assert Ticket.objects.filter(assignee=team.user, done_by=team.user).count() == 60
    assert not Review.objects.exists()
    two = boxes(team.client, status="done")[:2]
    on_many(team.client, "reopen", two)
    on_many(team.client, "agree", two)
    assert boxes(team.client) == two
    assert [review.result for review in Review.objects.all()] == ["fail", "fail"]


def test_a_bulk_action_waits_to_be_confirmed_and_keeps_to_its_limit(team, monkeypatch):
    team.play(team.suite(FAILS, FAILS))
    asked = team.client.post("/review/many/", {"action": "agree", "everything": "on"})
    assert "2 conversations" in asked.text
    monkeypatch.setattr(bulk, "MOST_REVIEWED", 1)
    assert "At most 1" in on_many(team.client, "agree", [], everything="on").text
    assert not Review.objects.exists()


def test_another_workspace_neither_sees_nor_changes_the_queue(team, outsider):
    team.play(team.suite(FAILS))
    assert listed(team.client, q="depot") == [1]
    assert listed(outsider) == listed(outsider, q="depot") == []
    assert "Tick some" in on_many(outsider, "done", boxes(team.client)).text


def test_search_finds_order_numbers_and_words_in_any_script_in_any_conversation(team):
    lines = [
        "Order A-1042, please",
        "A pair of B-1042",
        "我想申请退款谢谢",
        "Мой ЗАКАЗ",
        "refunded",
    ]
    team.play(team.suite(*({"script": [line]} for line in lines)))
    found = {
        "a1042": [1],
        "1042": [1, 2],
        "104": [],
        "退款": [3],
        "заказ depot": [4],
        "refund": [5],
    }
    for query, expected in found.items():
        assert sorted(listed(team.client, q=query)) == expected, query
    assert "Turn 1:</span> <bdi>Order A-1042" in team.client.get("/review/?q=A-1042").text


def test_a_search_says_so_while_a_worker_has_more_to_index(team, monkeypatch):
    team.play(team.suite(trials=5))
    monkeypatch.setattr(search, "BATCH", 2)
    assert "still being indexed" in team.client.get("/review/?q=depot").text
    search.index_all()
    assert Indexed.objects.count() == 5
    assert "still being indexed" not in team.client.get("/review/?q=depot").text


def test_many_conversations_cost_as_many_queries_as_one(team):
    def queries():
        search.index_all()
        one = Conversation.objects.filter(run__number=1).get()
        with CaptureQueriesContext(connection) as made:
            for address in ("/review/", "/review/?q=depot", f"{one.get_absolute_url()}review/"):
                assert team.client.get(address).status_code == 200
        return len(made)

    suite = team.suite(FAILS)
    team.play(suite)
    queries()  # a process reads the names in each snapshot only once
    few = queries()
    for trials in (10, 20, 30):
        team.play(team.edit(suite, trials=trials))
    queries()
    assert queries() == few
