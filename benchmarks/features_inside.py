"""What `benchmarks.features` runs in the studio's own shell. Inputs are drawn anew each time."""

import csv
import io
import random
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
import yaml
from django.db import connection

from benchmarks.visitor import HostedTeam, new_team, visitor
from simulations.masking import Masker
from studio.authoring.models import Item
from studio.review import search
from studio.run_pages.downloads import FORMATS
from studio.runs.models import Run
from tests.hosting.environment import clean_environment
from tests.hosting.launching import GREENROOM
from tests.studio import stock
from tests.studio.team import posted_by


class Features:
    """`scale` is 1 for the usual size."""

    def __init__(self, team: HostedTeam, web: httpx.Client, scale: int, folder: Path) -> None:
        self.seconds: dict[tuple[str, str, str], float] = {}
        self._team, self._web, self._scale, self._folder = team, web, scale, folder
        self._dice = random.Random()
        self._stock = stock.Stock(team, f"Shop {scale}", journeys=2 * scale, scenarios_each=50)
        self._journey = self._stock.journeys[0]
        self._suite = self._stock.suite("All", self._stock.journeys, personas=2, trials=5)
        self._baseline, self._run = self._stock.baseline(self._suite), self._stock.run(self._suite)
        search.index_all()
        connection.cursor().execute("VACUUM ANALYZE")  # as PostgreSQL soon would itself

    def runs(self) -> None:
        run, size = self._run, "1,000 conversations"
        with self._timing("Compare two runs", size, "page"):
            self._get("/runs/compare/", run=[self._baseline.pk, run.pk])
        with self._timing("Search transcripts", size, "page"):
            self._get("/review/", q=self._dice.choice(stock.WORDS[:100]))
        with self._timing("Search one run", size, "page"):
            self._get(run.get_absolute_url(), q=self._dice.choice(stock.WORDS), outcome="all")
        for name in FORMATS:
            with self._timing(f"Report as {name}", size, "page"):
                self._get(f"/runs/{run.pk}/report/", format=name)
        with self._timing("Report as json", size, "API"):
            self._get(f"/api/v1/runs/{run.pk}/report")
        row = run.conversations.filter(outcome="failed").first()
        address = f"/api/v1/conversations/{row.pk}/verdicts/{row.unmet[0]}/override"
        with self._timing("Override a verdict", size, "API"):
            self._post(address, json={"result": "pass", "reason": "It was fine."})
        with self._timing("Mark a run's queue done", size, "page"):
            form = {"action": "done", "confirmed": "", "everything": ""}
            self._post(f"/review/many/?run={run.pk}", data=form)

    def suite_files(self) -> None:
        size, key = "100 scenarios", self._suite.key
        with self._timing("Export a suite", size, "page"):
            self._get(f"/suites/{self._suite.pk}/export/")
        with self._timing("Export a suite", size, "API"):
            self._get(f"/api/v1/suites/{key}/file")
        with self._timing("Export a suite", size, "CLI"):
            self._command("export", "--suite", key, "--server", self._web.base_url)
        by_page, by_api, by_command = (self._suite_file() for _ in range(3))
        for what in ("Import a suite", "Import it again, unchanged"):
            with self._timing(what, size, "page"):
                self._post("/suites/import/", files={"file": by_page.read_bytes()})
        with self._timing("Import a suite", size, "API"):
            self._post("/api/v1/suite-files", json={"file": by_api.read_text()})
        with self._timing("Import a suite", size, "CLI"):
            self._command("import", by_command, "--server", self._web.base_url)

    def spreadsheets(self) -> None:
        made = self._scenarios(100)
        rows = [(s["name"], self._journey.name, s["goal"], s["criteria"][1]) for s in made]
        file = _as_csv(["Name", "Journey", "Goal", "Criteria"], rows)
        self._upload("a spreadsheet", "100 scenarios", "/scenarios/spreadsheet/import/", file)
        Item.objects.filter(kind="scenario").exclude(name__in=[s["name"] for s in made]).update(
            archived=True
        )
        with self._timing("Export a spreadsheet", "100 scenarios", "page"):
            self._get("/scenarios/spreadsheet/")

    def drafts(self) -> None:
        batch = stock.add_drafts(self._team, self._journey, 120 * self._scale, self._dice)
        with self._timing("Accept all drafts", "120 scenarios", "page"):
            self._post(batch.get_absolute_url(), data={"do": "accept all"})
        assert not batch.parts.filter(drafts__state="waiting").exists()

    def sandboxes(self) -> None:
        size, count = "1,000 records", 1000 * self._scale
        tool = {"name": "find", "kind": "look_up", "arguments": ["id"], "by": "id"}
        shop = self._team.add("sandbox", name="Shop")
        own = shop.get_absolute_url()
        rows = [(f"A-{n}", stock.sentence(self._dice, 5), n % 400) for n in range(count)]
        file, chosen = _as_csv(["id", "item", "total"], rows), {"0.chosen": "on"}
        self._upload("records", size, f"{own}records/import/", file, chosen)
        shop.refresh_from_db()
        self._team.edit(shop, tools=[tool | {"collection": "file", "description": "Finds it."}])
        form = posted_by(self._get(own))
        fields = self._post(f"/sandboxes/try/fields/?item={shop.pk}", data=form).text
        form[re.search(r'name="(_arg[^"]*)"', fields)[1]] = rows[-1][0]
        with self._timing("Try a sandbox tool", size, "page"):
            assert rows[-1][1] in self._post(f"/sandboxes/try/?item={shop.pk}", data=form).text
        with self._timing("Export records", size, "page"):
            self._get(f"{own}records.csv", collection="file")

    def transcripts(self) -> None:
        size = "1,000 conversations"
        chats = stock.past_conversations(self._dice, 1000 * self._scale)
        (path := self._folder / "chats.jsonl").write_bytes(stock.as_json_lines(chats))
        with self._timing("Read and mask transcripts", size, "CLI"):
            self._command("transcripts", path)
        with self._timing("Mask the worst text, “a@” over and over", "100,000 times", "library"):
            Masker().text("a@" * 100_000 * self._scale)
        rubric = self._team.add("rubric", name="Exact", criteria=[{"never_says": "password"}])
        form = _ticking(self._get("/imports/new/").text, rubric.key)
        rows = [(n, *message) for n, chat in enumerate(chats) for message in chat]
        file = _as_csv(["conversation", "role", "text"], rows)
        self._upload("transcripts", size, "/imports/new/", file, form)
        with self._timing("Judge them by one exact check", size, "worker"):
            run = self._team.finish(Run.objects.latest("number"))
        assert run.summary["counts"]["passed"] == len(chats)
        with self._timing("Judge them again, to the end", size, "page"):
            self._post(
                f"/runs/{run.pk}/judge-again/",
                data=posted_by(self._get(f"/runs/{run.pk}/judge-again/")),
            )
            self._team.finish(run)
        with self._timing("Delete the import", size, "page"):
            self._post(f"/runs/{run.pk}/delete/")

    def command_line(self) -> None:
        with self._timing("Start, for `--help`", "no size", "CLI"):
            self._command("--help")

    @contextmanager
    def _timing(self, what: str, usual_size: str, through: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[what, usual_size, through] = time.perf_counter() - began

    def _upload(self, what: str, size: str, address: str, file: bytes, form: Any = None) -> None:
        files, form = {"file": ("file.csv", file)}, form or {}
        with self._timing(f"Preview {what}", size, "page"):
            preview = self._post(address, files=files, data=form).text
        seen = re.search(r'name="_seen" value="([^"]*)"', preview)[1]
        with self._timing(f"Import {what}", size, "page"):
            done = self._post(address, files=files, data={**form, "_seen": seen, "_import": ""})
        assert "HX-Redirect" in done.headers, done.text

    def _get(self, address: str, **query: Any) -> httpx.Response:
        return self._web.get(address, params=query).raise_for_status()

    def _post(self, address: str, **body: Any) -> httpx.Response:
        response = self._web.post(address, **body)
        assert response.status_code < 400, response.text
        return response

    def _command(self, *arguments: object) -> None:
        token = self._web.headers["Authorization"].removeprefix("Bearer ")
        command, variables = (
            [GREENROOM, *map(str, arguments)],
            clean_environment(GREENROOM_TOKEN=token),
        )
        subprocess.run(command, env=variables, check=True, stdout=subprocess.DEVNULL)

    def _scenarios(self, usual: int) -> list[dict[str, Any]]:
        names = (f"{stock.sentence(self._dice, 5)} {n}" for n in range(usual * self._scale))
        return [stock.scenario(self._dice, name) for name in names]

    def _suite_file(self) -> Path:
        name, scenarios = f"Suite {self._dice.randrange(10**9)}", self._scenarios(100)
        journeys = [
            {"name": f"{name} {start}", "scenarios": scenarios[start : start + 50]}
            for start in range(0, len(scenarios), 50)
        ]
        suite = {"name": name, "agent": self._team.server.http_agent(), "journeys": journeys}
        (path := self._folder / f"{name}.yaml").write_text(yaml.dump({"greenroom": 1, **suite}))
        return path


def _ticking(page: str, value: str) -> dict[str, str]:
    """What ticking the box with this value sends."""
    box = re.search(rf'<input[^>]*value="{value}"[^>]*>', page)[0]
    return {re.search(r'name="([^"]*)"', box)[1]: value}


def _as_csv(header: list[str], rows: Iterable[Iterable[object]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows([header, *rows])
    return text.getvalue().encode()


def measure(url: str) -> None:
    table = defaultdict(list)
    with new_team() as team, visitor(team, url) as web, tempfile.TemporaryDirectory() as folder:
        team.add("agent", name="Agent", **team.server.http_agent())
        team.connect_models()
        for scale in (1, 10):
            own = Features(team, web, scale, Path(folder))
            for step in (
                own.runs,
                own.suite_files,
                own.drafts,
                own.spreadsheets,
                own.sandboxes,
                own.transcripts,
                own.command_line,
            ):
                step()
            for row, seconds in own.seconds.items():
                table[row].append(f"{seconds:.2f} s")
    print("| what | usual size | through | usual | ten times |\n|---|---|---|---|---|")
    for row, times in table.items():
        print("|", " | ".join([*row, *times]), "|")
