"""Statistics, comparisons and downloads."""

import csv
import json
import subprocess
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging.statistics import percentiles
from studio.figures import aggregates
from studio.run_pages.comparison_page import comparison_url, side_by_side_url
from studio.runs import release
from studio.runs.models import Run
from studio.transfer.exporting import export_suite
from tests.hosting.launching import GREENROOM
from tests.stand_in import AGENT_SAYS
from tests.studio.releasing import (
    ALWAYS,
    WRONG,
    passes,
    read,
    shop,
    through_every_round,
    with_baseline,
    words,
)
from tests.studio.team import work

VARYING = {"id", "started", "first_token", "ended", "latency"}


def report(team, run):
    return team.client.get(f"/runs/{run.pk}/report/").json()


def changes(team, *runs, **query):
    page = team.client.get("/runs/compare/", {"run": [run.pk for run in runs], **query})
    return {row.name: row.change for row in page.context["page"].listed}


def test_the_statistics_page_has_each_figure(team):
    suite = shop(team, trials=4, channels=["sms"])
    passes(team, Lamp=[False], Tent=ALWAYS)
    run = team.play(suite)
    run.conversations.filter(position__lt=3).update(handed_off=True, tokens=1000, calls=2, cost=0.5)
    page = team.client.get(f"/runs/{run.pk}/statistics/")
    chances = [dot.reading.share for dot in page.context["page"].pass_k.dots]
    assert chances == pytest.approx([7 / 12, 1 / 2, 5 / 12, 1 / 3])
    assert [line.name for line in page.context["page"].flaky.lines] == ["Lamp"]
    for figure in (
        "Pass rate 58% 95% interval",
        "failed in 5",
        "SMS 58% · 7 of 12",
        "Delivery 58% · 7 of 12",
        "Handed off to a person 25%",
        "Cost of models 1.50 3,000 tokens in 6 calls",
    ):
        assert figure in words(page)


def test_handoffs_that_cannot_be_seen_are_not_called_none(team):
    run = team.play(shop(team))
    assert "Handed off to a person –" in read(team, f"/runs/{run.pk}/statistics/")


def test_the_databases_percentiles_are_the_reports(team):
    run = team.play(shop(team, trials=4))
    waits = [[n * 7 % 100 / 10 for n in range(start, 100, 12)] for start in range(12)]
    for position, own in enumerate(waits):
        run.conversations.filter(position=position).update(waits=own)
    assert aggregates.latency(run) == percentiles(wait for own in waits for wait in own)


def test_a_run_with_nothing_played_claims_no_figure(team):
    suite = shop(team)
    first, second = team.start(suite), team.start(suite)
    page = read(team, f"/runs/{first.pk}/statistics/")
    assert "Pass rate –" in page
    assert "Handed off to a person –" in page
    assert changes(team, first, second) == {}


def test_the_trend_has_the_suites_whole_runs_on_three_pages(team):
    suite = shop(team)
    team.play(suite)
    team.play(suite, tags=["lamp"])
    passes(team, Lamp=ALWAYS)
    last = team.play(suite, label="v2")
    for address in ("/", f"/suites/{suite.pk}/run/", f"/runs/{last.pk}/statistics/"):
        page = read(team, address)
        assert "Run 1, Agent: 100% passed" in page
        assert "Run 2, Agent" not in page
        assert "Run 3, Agent, v2: 67% passed. Gate: failed." in page


def test_two_runs_compare_by_scenario_with_the_filter_in_the_address(team):
    suite = shop(team, trials=4)
    passes(team, Boots=ALWAYS)
    first = team.play(suite)
    passes(team, Lamp=ALWAYS, Tent=[False])
    second = team.play(suite)
    found = changes(team, first, second)
    assert list(found.items()) == [("Lamp", "regressed"), ("Boots", "fixed"), ("Tent", "flaky")]
    assert changes(team, first, second, change="fixed") == {"Boots": "fixed"}
    assert changes(team, second, first, q="lamp") == {"Lamp": "fixed"}
    assert team.client.get(f"/runs/{second.pk}/compare/").url == comparison_url(first.pk, second.pk)


def test_an_edited_test_is_not_blamed_on_the_agent(team):
    first = team.play(suite := shop(team))
    team.edit(team.item("scenario", "lamp"), criteria=[{"says": "refund"}])
    second = team.play(suite)
    found = changes(team, first, second)
    assert found == {"Lamp": "test_changed", "Boots": "unchanged", "Tent": "unchanged"}
    page = read(team, side_by_side_url(first.pk, second.pk, ("delivery", "lamp")))
    assert "The test itself changed" in page
    assert page.count("Not checked") == 2


def test_what_a_filter_left_out_is_not_called_removed(team):
    first = team.play(suite := shop(team))
    assert changes(team, first, team.play(suite, tags=["lamp"])) == {"Lamp": "unchanged"}


def test_side_by_side_opens_on_trials_that_show_the_change(team):
    first = team.play(suite := shop(team, trials=3, agent={"concurrency": 1}))
    passes(team, Lamp=[True, False])
    address = side_by_side_url(first.pk, team.play(suite).pk, ("delivery", "lamp"))
    page = read(team, address)
    assert page.index(AGENT_SAYS) < page.rindex("From here they differ") < page.rindex(WRONG)
    assert WRONG not in read(team, f"{address}&right=3")


def test_several_agents_get_a_run_and_a_column_each(team):
    suite = shop(team)
    for name in ("Good", "Bad"):
        team.add("agent", name=name, **team.server.http_agent(url=f"{team.server.url}/chat/{name}"))
    team.server.agent.replies(lambda request: WRONG if "Bad" in request.target else AGENT_SAYS)
    started = team.client.post(f"/suites/{suite.pk}/run/", {"agent": ["agent", "good", "bad"]})
    assert "Still running" in read(team, started.url)
    work()
    assert "Boots 1 of 1 1 of 1 Unchanged 0 of 1 Regressed" in read(team, started.url)


def test_another_workspaces_run_cannot_be_compared(team, outsider):
    first, second = team.play(suite := shop(team)), team.play(suite)
    both = first.pk, second.pk
    for address in (comparison_url(*both), side_by_side_url(*both, ("delivery", "lamp"))):
        assert team.client.get(address).status_code == 200
        assert outsider.get(address).status_code == 404


def test_a_large_run_costs_these_pages_as_many_queries_as_a_small_one(team):
    suite = with_baseline(team, trials=1, then=1, gate="strict")

    def queries():
        pair = Run.objects.get(number=1).pk, (run := team.play(suite)).pk
        pages = [f"/runs/{run.pk}/{page}" for page in ("", "statistics/", "report/", "waive/")]
        pages += ["/", comparison_url(*pair), side_by_side_url(*pair, ("delivery", "lamp"))]
        for page in pages:  # so that snapshots have been read
            assert team.client.get(page).status_code == 200
        with CaptureQueriesContext(connection) as captured:
            for page in pages:
                team.client.get(page)
        return len(captured)

    few = queries()
    for number in range(10):
        team.add("scenario", **team.item("scenario", "lamp").content | {"key": f"more-{number}"})
    team.edit(suite, trials=5)
    assert queries() == few


def test_each_download_is_an_attachment_with_every_trial(team):
    run = team.play(shop(team, trials=2))
    files = {}
    for name, extension in {"json": "json", "csv": "csv", "junit": "xml", "html": "html"}.items():
        response = team.client.get(f"/runs/{run.pk}/report/", {"format": name})
        assert response["Content-Disposition"] == f'attachment; filename="run-1.{extension}"'
        files[name] = response.text
    assert len(json.loads(files["json"])["conversations"]) == 6
    assert len(list(csv.DictReader(files["csv"].splitlines()))) == 6
    assert ElementTree.fromstring(files["junit"]).findall(".//testcase")
    assert AGENT_SAYS in files["html"]


def test_an_unfinished_run_has_no_report(team):
    assert "once the run has finished" in read(team, f"/runs/{team.start(shop(team)).pk}/report/")


def test_the_stored_report_is_the_command_lines(team, tmp_path):
    suite = shop(team, trials=3, gate="no_regression", agent={"concurrency": 1})
    release.make_baseline(baseline := team.play(suite))
    (tmp_path / "suite.yaml").write_text(export_suite(suite))
    (tmp_path / "baseline.json").write_text(json.dumps(report(team, baseline)))
    passes(team, Lamp=[False, True, False, False])
    command = [GREENROOM, "run", "suite.yaml", "--baseline", "baseline.json", "--report", "r.json"]
    subprocess.run(command, cwd=tmp_path, check=False)
    passes(team, Lamp=[False, True, False, False])
    stored = team.client.get(f"/runs/{through_every_round(team, suite).pk}/report/").text

    def steady(text):
        return json.loads(text, object_hook=lambda d: {k: d[k] for k in d.keys() - VARYING})

    assert steady(stored)["extra_trials"]
    assert steady(stored) == steady((tmp_path / "r.json").read_text())


def test_a_run_can_have_more_trials_than_its_suite_but_never_fewer(team):
    suite = team.edit(team.suite(), trials=2)
    for asked in (8, 1):
        team.client.post(f"/suites/{suite.pk}/run/", {"trials": asked})
    first = Run.objects.order_by("pk").first()
    work()
    team.client.post(f"/runs/{first.pk}/again/")
    assert list(Run.objects.order_by("pk").values_list("trials", flat=True)) == [8, 2, 8]
