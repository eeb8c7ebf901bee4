from simulations.spec import digest
from studio.authoring.specs import SuiteItem
from studio.run_pages.outlook import outlook_of
from studio.runs.plans import plan_of
from tests.studio.team import posted_by


def outlook(suite):
    return outlook_of(SuiteItem.model_validate(suite.content))


def test_an_edit_adds_a_version_under_the_same_key(team):
    persona = team.edit(team.add("persona", name="Calm"), name="Calmer")
    versions = persona.versions.order_by("number")
    assert [(v.content["name"], v.content["key"]) for v in versions] == [
        ("Calm", "calm"),
        ("Calmer", "calm"),
    ]
    assert all(version.hash == digest(version.content) for version in versions)


def test_an_edit_does_not_silently_replace_another(team):
    persona = team.add("persona", name="Calm")
    url = persona.get_absolute_url()
    mine = team.form(url) | {"description": ["Mine"]}
    team.edit(persona, description="Theirs")
    warned = team.client.post(url, mine)
    assert "Someone saved this" in warned.text
    team.client.post(url, posted_by(warned))
    assert team.item("persona", "calm").content["description"] == "Mine"


def test_search_finds_words_anywhere_in_an_item(team):
    team.add("journey", name="Returns", steps=["Ask for the Bestellnummer."])
    team.add("journey", name="Billing")
    page = team.client.get("/journeys/", {"q": "bestell ASK"}).text
    assert "Returns</a>" in page
    assert "Billing" not in page


def test_a_duplicate_is_its_own_item(team):
    original = team.add("journey", name="Returns", steps=["Ask."])
    for _ in range(2):
        team.client.post(f"/journeys/{original.pk}/duplicate/")
    team.edit(team.item("journey", "returns-copy"), steps=["Tell."])
    assert team.item("journey", "returns-copy-2").content["steps"] == original.content["steps"]
    assert team.item("journey", "returns").version == 1


def test_an_archived_scenario_is_left_out_until_restored(team):
    suite = team.suite({}, {}, scenarios=["scenario-2"])
    second = team.item("scenario", "scenario-2")
    team.client.post(f"/scenarios/{second.pk}/archive/", follow=True)
    assert "Scenario 2" not in team.client.get("/scenarios/").text
    assert "Scenario 2" in team.client.get("/scenarios/?archived").text
    assert outlook(suite).conversations == 1
    assert "Archived, and so left out: Scenario 2." in outlook(suite).notes
    team.client.post(f"/scenarios/{second.pk}/restore/")
    assert outlook(suite).conversations == 2


def test_archiving_a_rubric_drops_no_check_from_the_scenarios_that_use_it(team):
    rubric = team.add("rubric", name="Strict", criteria=[{"never_says": "depot"}])
    suite = team.suite({"rubrics": ["strict"]})
    team.client.post(f"/rubrics/{rubric.pk}/archive/")
    assert team.form(team.item("scenario", "scenario-1").get_absolute_url())["rubrics"] == [
        "strict"
    ]
    assert team.play(suite).summary["decision"] == "failed"


def test_personas_multiply_model_customers_but_not_scripts(team):
    own = {"goal": "G", "personas": ["speaks-german"]}
    two = ["calm-regular", "exacting-expert"]
    suite = team.suite({}, {"goal": "G"}, own, personas=two, trials=3, **team.connect_models())
    assert outlook(suite).conversations == team.start(suite).trials == (1 + 2 + 1) * 3


def test_one_scenarios_persona_does_not_spread_to_the_others(team):
    own = {"goal": "G", "personas": ["speaks-german"]}
    run = team.start(team.suite({"goal": "G"}, own, **team.connect_models()))
    names = [case.persona.name for case in plan_of(run.snapshot_id).cases.values()]
    assert names == ["Neutral customer", "Speaks German"]


def test_a_suite_chooses_by_hand_journey_or_tag_and_counts_each_once(team):
    team.suite({"tags": ["Smoke"]}, {"tags": ["smoke"]}, {}, {})
    form = team.form("/suites/new/") | {"tags": "Smoke", "scenarios": ["scenario-1", "scenario-3"]}
    assert "3 conversations" in team.client.post("/suites/count/?start=", form).text


def test_what_cannot_be_seen_is_said_before_the_run(team):
    suite = team.suite({"criteria": [{"calls": "refund"}, "Is kind"]}, agent={"tool_calls": ""})
    page = team.client.get(f"/suites/{suite.pk}/run/").text
    assert "does not show these tool calls" in page
    assert "No model is set to judge" in page
