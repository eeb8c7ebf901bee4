"""A signed-in owner, and short ways to author and run."""

import contextvars
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from html.parser import HTMLParser

import uvloop

from studio.authoring.actions import save_item
from studio.authoring.kinds import KINDS
from studio.authoring.models import Item
from studio.playing.loop import LaneLoop
from studio.runs.lanes import Lane
from studio.runs.starting import Options, start_run

PASSWORD = "a long enough password"


class Team:
    def __init__(self, user, client, server):
        self.user, self.client, self.server = user, client, server

    def add(self, kind, /, **data):
        return save_item(KINDS[kind], data, self.user)

    def item(self, kind, key):
        return Item.objects.get(kind=kind, key=key)

    def edit(self, item, **changes):
        return save_item(KINDS[item.kind], item.content | changes, self.user, item)

    def connect_models(self):
        self.add("model", name="Customer", **self.server.model("customer"))
        self.add("model", name="Judge", **self.server.model("judge"))
        return {"customer_model": "customer", "judge_model": "judge"}

    def suite(self, *scenarios, agent=None, **settings):
        """A suite of these scenarios. Each is scripted, and passes, unless it says otherwise."""
        self.add("agent", name="Agent", **self.server.http_agent(**agent or {}))
        self.add("journey", name="Delivery")
        for number, own in enumerate(scenarios or [{}], 1):
            usual = {"name": f"Scenario {number}", "criteria": [{"says": "depot"}]}
            script = {} if "goal" in own else {"script": ["Where is it?"]}
            self.add("scenario", journey="delivery", **usual | script | own)
        return self.add("suite", name="Suite", journeys=["delivery"], **settings)

    def start(self, suite, **options):
        return start_run(suite, self.user, Options(**options))

    def play(self, suite, **options):
        return self.finish(self.start(suite, **options))

    def finish(self, run):
        work()
        run.refresh_from_db()
        return run

    def form(self, url):
        """What a browser would post from the item's form as it is served."""
        return posted_by(self.client.get(url))


def work(lane=Lane.RUNS, shutting_down=None):
    """A worker's loop, outside any workspace as a worker is, until it finds nothing to do."""
    player = LaneLoop(lane, shutting_down or threading.Event())
    contextvars.Context().run(uvloop.run, player.play())


@contextmanager
def working(lane=Lane.RUNS):
    """The same in the background. Yields the event that shuts it down."""
    shutting_down = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(work, lane, shutting_down)
        try:
            yield shutting_down
            worker.result(timeout=60)
        finally:
            shutting_down.set()


def posted_by(response):
    reader = _FormReader()
    reader.feed(
        re.search(r'(?s)<form (?:id="item"|method="post" class="card).*?</form>', response.text)[0]
    )
    return reader.values


class _FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values = {}
        self._open = None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "input" and "name" in given:
            if given.get("type") != "checkbox" or "checked" in given:
                self.values.setdefault(given["name"], []).append(given.get("value", "on"))
        elif tag in ("textarea", "select"):
            self._open = tag, given["name"]
        elif tag == "option" and ("selected" in given or self._open[1] not in self.values):
            self.values[self._open[1]] = [given["value"]]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self._open = None
