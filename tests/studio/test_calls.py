import base64

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from judging.suite_file import read_suite
from studio.authoring.models import Item
from studio.runs.lanes import Lane
from studio.runs.models import Conversation
from studio.runs.plans import plan_of
from studio.runs.stored import read_transcript
from studio.transfer.exporting import export_suite
from studio.transfer.importing import import_suite
from tests.api.calling import Api, refusal
from tests.studio.team import work
from tests.voice.phone_agent import Manners, PhoneAgent
from tests.voice.tones import hiss

pytestmark = pytest.mark.usefixtures("stored_files")


@pytest.fixture
def server():
    with PhoneAgent() as server:
        yield server


@pytest.fixture
def team(team):
    for kind in ("synthesiser", "transcriber"):
        team.add(kind, name="Tones", **team.server.model("tones", api_key="a-long-enough-key"))
    return team


def call_made(team, **scenario):
    run = team.start(team.suite(scenario, channels=["chat", "voice"]))
    work()
    assert run.conversations.get(channel="voice").state == "queued"  # calls have their own lane
    work(Lane.CALLS)
    return run.conversations.get(channel="voice")


def test_a_call_is_stored_whole_and_shown_with_its_marks(team):
    team.server.agent.replies("Your <b>parcel</b> is at the depot, and will be with you on Friday.")
    moments = [{"does": "interrupts", "says": "<i>Wait</i> [presses 12]"}]
    call = call_made(team, call={"moments": moments})
    assert call.outcome == "passed"
    assert read_transcript(call).voice.utterances[1].over_agent == "cleared"
    page = team.client.get(call.get_absolute_url()).text
    for shown in ("Interrupted. Silent after", "Keys: 12", "The agent wrote", "&lt;i&gt;Wait"):
        assert shown in page
    assert "<b>" not in page
    assert page.count("<polygon") == 2
    report = team.client.get(f"/runs/{call.run_id}/report/").json()
    assert [len(c.get("call", {}).get("yielding", [])) for c in report["conversations"]] == [0, 1]


def test_a_recording_is_for_its_workspace_alone(team, outsider, client):
    address = f"{call_made(team).get_absolute_url()}recording/"
    assert team.client.get(address).getvalue().startswith(b"RIFF")
    assert outsider.get(address).status_code == 404
    assert client.get(address).status_code == 302


def test_a_recording_that_cannot_be_stored_changes_no_verdict(team, stored_files):
    stored_files.write_text("A file, where the folder should be.")
    call = call_made(team)
    assert call.outcome == "passed"
    assert "could not be stored" in team.client.get(call.get_absolute_url()).text


def test_a_scenario_can_be_tried_by_phone(team):
    team.suite()
    scenario = team.item("scenario", "scenario-1")
    form = team.form(scenario.get_absolute_url()) | {"_by_phone": "on"}
    team.client.post(f"/scenarios/try/?item={scenario.pk}", form)
    work(Lane.TRIES)
    assert Conversation.objects.values_list("channel", "outcome").get() == ("voice", "passed")


def upload(team, name, content):
    file = SimpleUploadedFile(name, content)
    return team.client.post("/noises/upload/", {"file": file}, follow=True).text


def test_an_uploaded_noise_is_played_and_travels_with_its_suite(team, tmp_path):
    assert "Added “factory floor”" in upload(team, "factory_floor.wav", base64.b64decode(hiss()))
    call = call_made(team, call={"noise": "factory-floor", "snr": 30})
    quiet_start = bytes.fromhex(read_transcript(call).voice.peaks[0])[:10]
    assert all(quiet_start)
    (file := tmp_path / "suite.yaml").write_text(export_suite(team.item("suite", "suite")))
    keys = dict.fromkeys(["MODELS_SPEECH_API_KEY", "MODELS_TRANSCRIPTION_API_KEY"], "a-key")
    assert "a-long-enough-key" not in file.read_text()
    assert read_suite(file, keys).noises == plan_of(call.snapshot_id).suite.noises
    imported = import_suite(read_suite(file, None), team.user)
    assert (imported.added, imported.changed) == ([], [])


def test_a_file_that_is_no_sound_adds_nothing(team):
    assert "notes.wav: It is not a WAV" in upload(team, "notes.wav", b"Only text.")
    assert not Item.objects.filter(kind="noise").exists()


def test_a_suite_without_calls_takes_no_speech_key_along(team):
    assert plan_of(team.start(team.suite()).snapshot_id).suite.models.speech is None


@pytest.mark.parametrize(
    ("kind", "said"),
    [("synthesiser", "It made 1.4 s of speech"), ("transcriber", "answered with a transcription")],
)
def test_a_speech_model_can_be_tested_from_its_form(team, kind, said):
    item = team.item(kind, "tones")
    form = team.form(item.get_absolute_url())
    assert said in team.client.post(f"/{kind}s/test/?item={item.pk}", form).text


def test_a_phone_agent_can_be_tested_from_its_form(team, monkeypatch):
    monkeypatch.setattr("studio.connecting.speech_probe.SECONDS_TO_LISTEN", 0.5)
    team.server.manners = Manners(greeting="Hello, it is us")
    item = team.add("agent", name="Phone", **team.server.twilio_agent())
    shown = team.client.post(f"/agents/test/?item={item.pk}", team.form(item.get_absolute_url()))
    assert "It took the call, and sent 0.9 s of audio" in shown.text


def test_a_personas_form_says_what_the_synthesiser_cannot_produce(team):
    address = team.add("persona", name="Cross", mood="angry", accent="Irish").get_absolute_url()
    assert "cannot produce their" not in team.client.get(address).text
    team.edit(team.item("synthesiser", "tones"), model="tts-1")
    assert "“Tones” cannot produce their accent or mood" in team.client.get(address).text


def test_a_runs_cost_includes_its_speech(team):
    team.edit(team.item("synthesiser", "tones"), characters_price=1000)
    call = call_made(team)
    assert call.cost == pytest.approx(sum(len(s["input"]) for s in team.server.speeches) / 1000)
    page = team.client.get(f"/runs/{call.run_id}/statistics/").text
    assert "No prices are set for the model of the transcriber" in page


def test_the_api_gives_a_calls_recording_and_none_for_a_chat(team):
    call, api = call_made(team), Api.with_token(scopes=["read"])
    answer = api.get(f"/conversations/{call.pk}/recording")
    assert (answer.status_code, answer["Content-Type"]) == (200, "audio/wav")
    assert answer.content == team.client.get(f"{call.get_absolute_url()}recording/").getvalue()
    chat = call.run.conversations.get(channel="chat")
    none = 404, "This conversation has no recording."
    assert refusal(api.get(f"/conversations/{chat.pk}/recording")) == none
