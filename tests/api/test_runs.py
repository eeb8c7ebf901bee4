from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from studio.authoring.models import Item
from studio.judges.again import Again, judge_again
from studio.runs.models import Run, Snapshot
from tests.api.calling import Api, refusal, suite_file, waiver
from tests.studio.team import work

FAILS = {"criteria": [{"says": "refund"}]}


def played(api, **body):
    started = api.post("/runs", body)
    assert started.status_code == 201, started.text
    work()
    return api.get(f"/runs/{started.json()['id']}").json()


def test_a_suite_is_run_by_its_name_and_reported(team, api):
    team.suite({}, FAILS)
    run = played(api, suite="SUITE", label="abc123", agent=None, baseline=None)
    assert (run["finished"], run["trials"], run["done"], run["gate"]) == (True, 2, 2, "failed")
    report = api.get(f"/runs/{run['id']}/report").json()
    assert report["url"] == run["url"] == f"http://testserver/runs/{run['id']}/"
    assert (report["counts"], report["label"]) == (run["counts"], "abc123")
    assert [c["outcome"] for c in report["conversations"]] == ["passed", "failed"]
    assert Run.objects.get().started_by == team.user


def test_a_run_that_has_not_finished_has_not_passed(team, api):
    team.suite()
    run = api.post("/runs", {"suite": "suite"}).json()
    assert (run["finished"], run["done"], run["gate"]) == (False, 0, "inconclusive")
    work()
    Run.objects.update(finished_at=None, summary=None)  # as while extra trials are played
    run = api.get(f"/runs/{run['id']}").json()
    assert (run["counts"]["passed"], run["gate"]) == (1, "inconclusive")
    assert api.get(f"/runs/{run['id']}/report").json()["gate"] == "inconclusive"


def test_links_use_the_public_address(team, api, settings):
    settings.PUBLIC_URL = "https://studio.example.com"
    team.suite()
    assert api.post("/runs", {"suite": "suite"}).json()["url"].startswith(settings.PUBLIC_URL)


def test_a_run_says_what_it_cannot_see(team, api):
    team.suite({"criteria": ["The agent apologises"]})
    assert "No model is set" in api.post("/runs", {"suite": "suite"}).json()["notes"][0]


def test_a_run_says_that_it_waits_for_its_baseline(team, api):
    team.suite()
    baseline = played(api, suite="suite")
    judge_again(Run.objects.get(), Again())
    run = api.post("/runs", {"suite": "suite", "baseline": baseline["number"]}).json()
    assert "being judged again" in run["notes"][-1]


def test_a_file_is_played_as_sent_and_changes_no_item(team, api, server, monkeypatch):
    monkeypatch.setenv("KEY", "of the server")
    headers = {"X-Key": "a-secret-of-ours", "X-Plain": "${KEY}", "X-Escaped": "$${KEY}"}
    before = Item.objects.count()
    assert played(api, file=suite_file(server.http_agent(headers=headers)))["gate"] == "passed"
    sent = server.agent.requests[0].headers
    assert [sent[name] for name in headers] == ["a-secret-of-ours", "${KEY}", "${KEY}"]
    assert "a-secret" not in str(Snapshot.objects.get().content)
    assert Item.objects.count() == before


def test_a_wrong_file_gets_its_line_key_and_cause(api, server):
    text = "trials: many\n" + suite_file(server.http_agent())
    expected = "file:1: trials: This should be a whole number."
    assert refusal(api.post("/runs", {"file": text})) == (422, expected)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "either `suite` or `file`"),
        ({"suite": "suite", "file": "a"}, "either `suite` or `file`"),
        ({"file": "a", "published": True}, "need `suite`"),
        ({"suite": "other"}, "No suite has the key or name “other”"),
        ({"suite": "suite", "agent": "other"}, "No agent has"),
        ({"suite": "suite", "baseline": 7}, "baseline: There is no run 7."),
        ({"suite": "suite", "tags": ["smoke"]}, "has the tag “smoke”"),
        ({"suite": "suite", "lable": "a"}, "lable: This key is not known here."),
        ({"suite": "suite", "waivers": [waiver(400)]}, "waivers[0].expires: Choose a time"),
        ({"suite": "suite", "waivers": [waiver(-1)]}, "waivers[0].expires: Choose a time"),
    ],
)
def test_a_wrong_request_starts_nothing(team, api, body, cause):
    team.suite()
    status, detail = refusal(api.post("/runs", body))
    assert (status, cause in detail, Run.objects.count()) == (422, True, 0), detail


def test_a_name_that_two_suites_have_is_not_guessed_at(team, api):
    team.suite()
    team.add("suite", name="Suite", journeys=["delivery"])
    assert "suite, suite-2" in refusal(api.post("/runs", {"suite": "Suite"}))[1]


def test_a_repeated_key_gives_the_same_run_even_if_it_could_not_start_now(team, api):
    team.suite()
    first = api.post("/runs", {"suite": "suite"}, idempotency_key="build 7")
    api.post("/suites/suite/archive")
    again = api.post("/runs", {"suite": "suite"}, idempotency_key="build 7")
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()


def test_requests_at_once_with_one_key_start_one_run(team, api):
    team.suite()
    together = Barrier(4)

    def start(_):
        together.wait()
        try:
            return api.post("/runs", {"suite": "suite"}, idempotency_key="build 7")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(start, range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    assert {answer.json()["id"] for answer in answers} == {Run.objects.get().pk}


def test_a_key_is_a_workspaces_own(api, outsider, server):
    body = {"file": suite_file(server.http_agent())}
    for caller in (api, outsider):
        assert caller.post("/runs", body, idempotency_key="build 7").status_code == 201


def test_a_stopped_run_is_inconclusive_and_says_by_what(team, api):
    run = api.post(f"/runs/{team.start(team.suite()).pk}/stop").json()
    assert (run["finished"], run["gate"]) == (True, "inconclusive")
    assert "The token “CI” stopped it." in run["gate_reason"]


def test_a_waiver_needs_the_release_scope_wherever_it_is(api, server):
    ci, agent = Api.with_token(scopes=["read", "run"]), server.http_agent()
    beside = {"file": suite_file(agent, "refund"), "waivers": [waiver()]}
    within = {"file": suite_file(agent, "refund", waivers=[waiver()])}
    for body in (beside, within):
        needs = "A waiver needs a token with the scope “release”."
        assert refusal(ci.post("/runs", body)) == (403, needs)
        assert played(api, **body)["gate"] == "passed"


def test_a_files_waiver_is_ignored_once_expired_and_refused_if_too_long(api, server):
    expired, endless = (
        suite_file(server.http_agent(), "refund", waivers=[waiver(days)]) for days in (-1, 400)
    )
    assert played(Api.with_token(scopes=["read", "run"]), file=expired)["gate"] == "failed"
    assert refusal(api.post("/runs", {"file": endless}))[1].startswith("file.waivers[0].expires")


def test_a_stored_waiver_holds_until_it_is_ended(team, api):
    run = team.play(team.suite(FAILS))
    stored = api.post(f"/runs/{run.pk}/waivers", waiver(scenario="Scenario 1")).json()
    assert api.get(f"/runs/{run.pk}").json()["gate"] == "passed"
    assert api.get("/waivers?suite_key=suite").json()["items"] == [stored]
    assert not api.post(f"/waivers/{stored['id']}/end").json()["in_force"]
    assert played(api, suite="suite")["gate"] == "failed"


def test_later_runs_are_compared_with_the_baseline(team, api):
    first = team.play(team.suite())
    assert api.post(f"/runs/{first.pk}/baseline").json()["is_baseline"]
    later = played(api, suite="suite")
    assert api.get(f"/runs/{later['id']}/report").json()["comparison"]
    assert [run["id"] for run in api.get("/runs?is_baseline=true").json()["items"]] == [first.pk]


def failed_verdict(team, api):
    run = team.play(team.suite({}, FAILS))
    [listed] = api.get(f"/runs/{run.pk}/conversations?outcome=failed").json()["items"]
    conversation = api.get(f"/conversations/{listed['id']}").json()
    assert [turn["role"] for turn in conversation["turns"]] == ["customer", "agent"]
    criterion = conversation["verdicts"][0]["criterion"]
    return run, f"/conversations/{listed['id']}", f"/verdicts/{criterion}"


def test_an_override_moves_the_gate_keeps_the_original_and_can_be_undone(team, api):
    run, conversation, verdict = failed_verdict(team, api)
    body = {"result": "pass", "reason": "No refund was due."}
    [now] = api.post(f"{conversation}{verdict}/override", body).json()["verdicts"]
    assert (now["result"], now["original_result"]) == ("pass", "fail")
    assert api.get(f"/runs/{run.pk}").json()["gate"] == "passed"
    assert api.post(f"{conversation}{verdict}/undo").json()["outcome"] == "failed"
    assert api.post(f"{conversation}{verdict}/agree").json()["outcome"] == "failed"
    reviews = api.get(f"{conversation}/reviews").json()["items"]
    assert [review["action"] for review in reviews] == ["override", "undo", "agree"]
    assert {review["author"] for review in reviews} == {"owner@example.com"}


def test_a_review_needs_a_person_and_a_result_that_the_criterion_can_have(team, api):
    _, conversation, verdict = failed_verdict(team, api)
    body = {"result": "not_applicable", "reason": "No refund was due."}
    assert api.post(f"{conversation}{verdict}/override", body).status_code == 422
    assert Api.with_token().post(f"{conversation}{verdict}/agree").status_code == 403
