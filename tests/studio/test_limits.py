"""The limits in docs/limits.md that no test of their own feature goes past."""

import io
import json
import zipfile
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from django.http import QueryDict
from pypdf import PdfWriter
from websockets import ConnectionClosed
from websockets.sync.client import connect

from judging.problems import Unfit
from simulations.documents import document_text
from simulations.sandbox.tool_files import definitions_in
from simulations.transcript_files import TranscriptFile
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.connecting.curl import read_curl
from studio.connecting.pasting import pasted_from
from studio.drafting.models import Batch
from studio.forms.paths import nest
from studio.playground.actions import Setup, say, start_chat
from studio.review.forms import CommentForm, DecisionForm, ReplayForm
from studio.runs.models import Run
from studio.sandboxes.actions import import_tools
from studio.sandboxes.importing import incoming_collections
from studio.spreadsheets.importing import _table
from studio.uploads import Upload
from tests.author import with_author
from tests.studio.test_drafting import ask

SIGNED_IN_WITH_A_CHAT = """
from django.test import Client
from studio.playground.actions import Setup, start_chat
from studio.workspaces.scope import inside
from studio.accounts.setup import create_first_owner
from tests.studio.team import Team
owner = create_first_owner("Sam", "sam@example.com", "a long enough password", "Our team")
(client := Client()).force_login(owner.user)
with inside(owner.workspace_id):
    Team(None, None, None).add("agent", name="Agent", **{agent!r})
    print(client.session.session_key, start_chat(Setup(agent="agent")).pk)
"""


def pdf(pages):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(10, 10)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word_file(megabytes):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped,
        zipped.open("word/document.xml", "w") as part,
    ):
        for _ in range(megabytes):
            part.write(b" " * 10**6)
    return file.getvalue()


def curl(body):
    command = read_curl(f"curl https://agent.example.com --json '{json.dumps(body)}'")
    return pasted_from(command, is_message=True)


def tools(count, arguments=0):
    parameters = {"properties": {f"a{n}": {"type": "string"} for n in range(arguments)}}
    return definitions_in([{"name": f"t{n}", "parameters": parameters} for n in range(count)])


@pytest.mark.parametrize(
    ("reading", "cause"),
    [
        (lambda: document_text("a.txt", b"a" * 20_000_001), "20 MB"),
        (lambda: document_text("a.txt", b"a" * 1_000_001), "more than 1,000,000 characters"),
        (lambda: document_text("a.pdf", pdf(1001)), "more than 1,000 pages"),
        (lambda: document_text("a.docx", word_file(201)), "more than 200 MB"),
        (lambda: tools(1001), "at most 1,000 tools"),
        (lambda: TranscriptFile((b"Customer: Hi\n" * 1990 + b"---\n") * 151), "300,000 turns"),
        (lambda: curl("a" * 100_000), "longer than 100,000 characters"),
        (lambda: curl({f"f{n}": n for n in range(201)}), "more than 200 fields"),
        (lambda: curl(json.loads('{"a":' * 21 + "1" + "}" * 21)), "more than 20 deep"),
        (lambda: nest({".".join("a" * 21): 1}), "is not a name"),
        (lambda: _table(KINDS["persona"], b"name\n" + b"a\n" * 5001), "1 to 5,000 rows"),
    ],
)
def test_input_past_a_limit_is_refused_with_the_limit(reading, cause):
    with pytest.raises(ValueError, match=cause):
        reading()


@pytest.mark.parametrize("field", [{"name": "a" * 201}, {"goal": "a" * 50_001}])
def test_a_name_and_a_text_have_a_length(team, field):
    with pytest.raises(Unfit) as refused:
        team.add("journey", **{"name": "Returns"} | field)
    assert [problem.place for problem in refused.value.problems] == [tuple(field)]


def test_what_a_reviewer_writes_has_a_length():
    forms = [
        DecisionForm({"reason": "a" * 2001}, []),
        CommentForm({"text": "a" * 5001}),
        ReplayForm({"text": "a" * 20_001}),
    ]
    assert all("at most" in str(form.errors) for form in forms)


def test_a_run_has_at_most_200_000_conversations(team):
    with pytest.raises(Unfit, match="at most 200,000 conversations"):
        team.start(team.suite({}, {}, {}, trials=66_667))
    assert not Run.objects.exists()


def test_a_sandbox_takes_only_so_many_collections_and_tools(team):
    shop = team.add("sandbox", name="Shop")
    collections = json.dumps({f"c{n}": [{"id": 1}] for n in range(101)}).encode()
    with pytest.raises(ValueError, match="at most 100 collections"):
        incoming_collections(shop, Upload("shop.json", collections, QueryDict()))
    with pytest.raises(Unfit, match="too large for one sandbox"):
        import_tools(shop, tools(100, arguments=50), team.user)


def test_the_playground_takes_only_so_much(team):
    team.suite()
    chat = start_chat(Setup(agent="agent"))
    refused = team.client.post(f"/playground/{chat.pk}/say/", {"text": "a" * 20_001})
    for number in range(210):
        say(chat, str(number))
    chat.refresh_from_db()
    assert (refused.status_code, chat.typed[0], chat.typed[-1]) == (409, "0", "200")


def test_drafting_takes_at_most_2000_calls(team):
    team.add("model", name="Author", **with_author(team.server))
    topics = "\n".join(f"# Topic {n}\nThis is the rule of topic {n}." for n in range(2001))
    assert "the most at once is 2,000" in ask(team, topics).text
    assert not Batch.objects.exists()


@pytest.mark.parametrize(
    "form", [{"name": "A", "x": [""] * 20_000}, {"name": "A", "x": "a" * 2_700_000}]
)
def test_a_form_has_only_so_many_fields_and_bytes(team, form):
    answer = team.client.post("/journeys/new/", form)
    assert (answer.status_code, "a form that holds too much" in answer.text) == (400, True)
    assert not Item.objects.filter(kind="journey").exists()


@pytest.mark.slow
def test_a_request_past_250_mb_is_refused_unread(launch):
    connection = HTTPConnection(urlsplit(launch().url).netloc, timeout=30)
    connection.request("POST", "/sign-in/", headers={"Content-Length": "250000001"})
    assert connection.getresponse().status == 413


@pytest.mark.slow
def test_a_live_page_that_sends_more_than_a_megabyte_is_cut_off(launch, server):
    studio, code = launch(), SIGNED_IN_WITH_A_CHAT.format(agent=server.http_agent())
    session, conversation = studio.shell(code).split()
    address = f"{studio.url.replace('http', 'ws')}/live/conversations/{conversation}/"
    cookie = {"Cookie": f"sessionid={session}"}
    with connect(address, origin=studio.url, additional_headers=cookie, proxy=None) as live:
        live.send("a" * (2**20 + 1))
        with pytest.raises(ConnectionClosed, match="1009"):
            while live.recv(timeout=30):
                pass
