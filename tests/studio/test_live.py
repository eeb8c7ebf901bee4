import asyncio
import contextvars
import re
import threading
from contextlib import ExitStack

import pytest
from channels.testing import WebsocketCommunicator
from django.contrib.sessions.models import Session
from django.db import close_old_connections
from django.utils import timezone

from studio.asgi import application
from studio.run_pages import consumers
from studio.runs.models import Verdict
from studio.workspaces.models import Member
from tests.stand_in import AGENT_SAYS, Reply
from tests.studio.people import teammate
from tests.studio.team import working


class Socket:
    """A browser's socket, driven from a test that is not async."""

    def __init__(self, runner, path, client, origin):
        cookie = client.cookies.output(attrs=[], header="", sep=";") if client else ""
        headers = {"host": "localhost", "origin": origin, "cookie": cookie}
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        self._run = runner
        self._socket = WebsocketCommunicator(application, path, encoded)
        self.accepted = self._run(self._socket.connect(timeout=30))[0]
        self.seen = ""

    def next(self):
        return self._run(self._socket.receive_output(timeout=30))

    def until(self, *texts):
        """A page's parts come in any order."""
        start = len(self.seen)
        while not all(text in self.seen[start:] for text in texts):
            self.seen += self.next()["text"]
        return self.seen[start:]

    def close(self):
        self._run(self._socket.disconnect(timeout=30))


@pytest.fixture
def connect(team, monkeypatch):
    # Channels' test client keeps connections from being closed, which would empty the pool.
    monkeypatch.setattr("channels.testing.application.no_op", close_old_connections)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def run(coroutine):
        return contextvars.Context().run(asyncio.run_coroutine_threadsafe, coroutine, loop).result()

    with ExitStack() as sockets:

        def connect(row, client=team.client, origin="http://localhost"):
            socket = Socket(run, f"/live{row.get_absolute_url()}", client, origin)
            sockets.callback(socket.close)
            return socket

        yield connect
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


def turns(html):
    return [int(number) for number in re.findall(r'id="turn-(\d+)"', html)]


def test_turns_arrive_once_each_then_the_verdicts_and_a_late_viewer_misses_none(team, connect):
    first, second = threading.Event(), threading.Event()
    team.server.agent.replies(Reply("Which order?", wait=first), Reply(AGENT_SAYS, wait=second))
    conversation = team.start(team.suite({"script": ["Hello", "A-1042"]})).conversations.get()
    early = connect(conversation)
    with working():
        early.until("Hello")
        first.set()
        early.until("A-1042")
        assert turns(early.seen) == [1, 2, 3]
        late = connect(conversation)
        joined = late.until("A-1042")
        assert turns(joined) == [1, 2, 3]
        assert "beforeend" not in joined  # it replaces whatever the page showed before
        second.set()
    for socket in (early, late):
        assert 'href="#turn-4"' in socket.until("✓ Pass")


def test_an_override_reaches_everyone_who_watches(team, connect):
    run = team.play(team.suite({"criteria": [{"says": "refund"}]}))
    conversation = run.conversations.get()
    totals, viewer = connect(run), connect(conversation)
    totals.until("1 failed")
    viewer.until("✕ Fail")
    url = f"/conversations/{conversation.pk}/{Verdict.objects.get().criterion}/override/"
    team.client.post(url, {"result": "pass", "reason": "Close enough."})
    assert "100%" in totals.until("1 passed")
    assert "Passed" in viewer.until("Close enough.")


def test_the_menus_count_follows_a_run_and_its_reviews(team, connect):
    badge = '<span id="review-count" class="badge"{}</span>'.format
    run = team.start(team.suite({"criteria": [{"says": "refund"}]}))
    watching = connect(run)
    watching.until("Running")
    conversation = team.finish(run).conversations.get()
    reading = connect(conversation)
    for socket in (watching, reading):
        socket.until(badge(">1"))
    url = f"/conversations/{conversation.pk}/{Verdict.objects.get().criterion}/override/"
    team.client.post(url, {"result": "pass", "reason": "Close enough."})
    for socket in (watching, reading):
        assert badge(" hidden>0") in socket.until("review-count")


def test_a_socket_is_for_members_on_our_own_pages(team, outsider, connect):
    run = team.play(team.suite())
    for row in (run, run.conversations.get()):
        assert connect(row).accepted
        assert not connect(row, client=None).accepted
        assert not connect(row, client=outsider).accepted
        assert not connect(row, origin="http://localhost:9").accepted


@pytest.mark.parametrize("leaves", ["signs out", "is removed", "expires"])
def test_a_socket_ends_with_its_readers_access(team, connect, leaves):
    run = team.start(team.suite())
    socket = connect(run)
    socket.until("Running", "run-live")
    {
        "signs out": team.client.logout,
        "is removed": Member.objects.all().delete,
        "expires": lambda: Session.objects.update(expire_date=timezone.now()),
    }[leaves]()
    with working():
        assert socket.next() == {"type": "websocket.close", "code": 4403}


def test_watchers_see_each_other_come_comment_and_go(team, connect):
    conversation, colleague = team.play(team.suite()).conversations.get(), teammate("reviewer")
    mine, theirs = connect(conversation), connect(conversation, colleague)
    mine.until("reviewer@team.example.com has this open")
    comment = f"{conversation.get_absolute_url()}comment/?turn=1"
    colleague.post(comment, {"text": "Look, @owner@example.com"})
    mine.until('id="inbox-count" class="badge">1<', "Look, @owner")
    theirs.close()
    assert "has this open" not in mine.until('id="team"')


def test_a_viewer_is_sent_no_buttons(team, connect):
    socket = connect(team.play(team.suite()).conversations.get(), teammate("viewer"))
    assert "<button" not in socket.until("✓ Pass", "turn-1")


def test_readers_share_a_drawing_only_with_those_of_their_role(team, connect, monkeypatch):
    monkeypatch.setattr(consumers, "LOOK_ANYWAY_SECONDS", 3600)
    run = team.play(team.suite({"criteria": [{"says": "refund"}]}))
    owners, viewer = [connect(run) for _ in range(8)], connect(run, teammate("viewer"))
    for socket in (*owners, viewer):
        socket.until("1 failed", "run-live")
    drawn, render = [], consumers.render_to_string
    monkeypatch.setattr(
        consumers, "render_to_string", lambda name, *rest: drawn.append(name) or render(name, *rest)
    )
    verdict = f"{run.conversations.get().get_absolute_url()}{Verdict.objects.get().criterion}"
    team.client.post(f"{verdict}/override/", {"result": "pass", "reason": "Close enough."})
    assert all("Rerun all" in socket.until("1 passed") for socket in owners)
    assert "<button" not in viewer.until("1 passed")
    assert drawn.count("runs/run/tiles.html") == 2


def test_only_its_author_is_offered_to_delete_a_comment_on_a_turn(team, connect):
    conversation, colleague = team.play(team.suite()).conversations.get(), teammate("owner")
    mine, theirs = connect(conversation), connect(conversation, colleague)
    for socket in (mine, theirs):
        socket.until('id="turn-1"')
    colleague.post(f"{conversation.get_absolute_url()}comment/?turn=1", {"text": "Too curt."})
    assert "Delete" in theirs.until("Too curt.")
    assert "Delete" not in mine.until("Too curt.")


def test_the_others_keep_watching_when_one_reader_is_put_out(team, connect):
    run, leaver = team.start(team.suite()), teammate("viewer")
    theirs, mine = connect(run, leaver), connect(run)
    theirs.until("Running", "run-live")
    leaver.logout()
    with working():
        assert theirs.next() == {"type": "websocket.close", "code": 4403}
        assert "1 passed" in mine.until("Finished")
