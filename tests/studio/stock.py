"""A well-used workspace, made quickly: each scenario is really played twice, and then copied."""

import json
import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from judging.verdicts import Result
from simulations.transcript_files import TranscriptFile
from studio.authoring.kinds import KINDS
from studio.drafting.models import Batch, Draft, Part
from studio.imports.actions import import_conversations
from studio.imports.settings import ImportSettings
from studio.playing.finishing import settle_run
from studio.review import search
from studio.review.actions import reviewing
from studio.review.comments import add_comment
from studio.review.models import Indexed
from studio.runs.models import Conversation, Judging, Run, State, Turn, Verdict
from studio.runs.release import make_baseline
from tests.stand_in import Reply, call, judging

WORDS = [f"{a}{b}{c}{d}" for a in "bdfklmprst" for b in "aeiou" for c in "lmnrstvz" for d in "aeo"]
PERSONAS = 10
MESSAGES = 3  # of the customer's, in each conversation
# What a copy keeps of the row that was queued for it.
_OWN = {"id", "run_id", "snapshot_id", "position", "attempt", "trial", "persona", "extra"}


def sentence(dice, words=18):
    """A few words are in nearly every transcript, and most are rare."""
    return " ".join(WORDS[int(len(WORDS) ** dice.random()) - 1] for _ in range(words))


def scenario(dice, name, **more):
    return {
        "name": name,
        "goal": sentence(dice, 30),
        "tags": [f"tag {dice.randrange(30)}"],
        "criteria": [{"says": "depot"}, f"The agent explains {sentence(dice, 8)}."],
        **more,
    }


def past_conversations(dice, count):
    roles = ["user", "assistant"] * 4
    return [
        [(role, f"{sentence(dice, 12)}, for c{n}@example.com") for role in roles]
        for n in range(count)
    ]


def as_json_lines(conversations):
    logs = ([{"role": role, "content": text} for role, text in own] for own in conversations)
    return "\n".join(json.dumps({"messages": log}) for log in logs).encode()


class Stock:
    """For a team that has its agent and models. `name` keeps one stock apart from another."""

    def __init__(self, team, name, journeys, scenarios_each):
        self.team, self._name, self._dice = team, name, random.Random(name)
        criteria = ["The agent is polite.", {"never_says": "stupid", "severity": "advisory"}]
        self.rubric = team.add("rubric", name=f"{name} manners", criteria=criteria)
        self.personas = [team.add("persona", name=f"{name} {n}").key for n in range(PERSONAS)]
        self.journeys = [self._journey(f"{name} {n}", scenarios_each) for n in range(journeys)]
        originals = self.suite("Originals", self.journeys, 1, 1)
        self._originals = [self._play(originals, badly) for badly in (False, True)]
        search.index_all()

    def suite(self, name, journeys, personas, trials):
        return self.team.add(
            "suite",
            name=f"{self._name}: {name}",
            journeys=[journey.key for journey in journeys],
            personas=self.personas[:personas],
            trials=trials,
            customer_model="customer",
            judge_model="judge",
        )

    @transaction.atomic  # so that no worker sees anything to play
    def run(self, suite, finished=True):
        """One scenario in four is flaky, and the first few and one in twenty fail."""
        run = self.team.start(suite)
        _copy_into(run, *self._originals, run.trials if finished else run.trials * 9 // 10)
        later = timezone.now() + timedelta(days=1)
        run.conversations.filter(state=State.QUEUED).update(state=State.PLAYING, lease_until=later)
        settle_run(run.pk)
        return Run.objects.get(pk=run.pk)

    def baseline(self, suite):
        make_baseline(run := self.run(suite))
        return run

    def review(self, run, count):
        """Some of its failures are overridden, more are agreed with, and a few are discussed."""
        rows = list(run.conversations.filter(outcome="failed").order_by("pk")[:count])
        with reviewing(rows, self.team.user) as reviewer:
            for number, row in enumerate(rows):
                if number % 3:
                    reviewer.agree_with_the_rest(row)
                else:
                    reviewer.decide("override", row, row.unmet[0], Result.PASS, "It was fine.")
        for row in rows[::5]:
            add_comment(row, self.team.user, sentence(self._dice))

    def imported(self, count):
        file = TranscriptFile(as_json_lines(past_conversations(self._dice, count)), "chats.jsonl")
        settings = ImportSettings(rubrics=[self.rubric.key], judge="judge")
        return self.team.finish(import_conversations(file, "Chats", settings, self.team.user))

    def _journey(self, name, scenarios):
        team, dice = self.team, self._dice
        text = "\n\n".join(sentence(dice, 60) for _ in range(8))
        team.add("article", name=f"{name} policy", text=text)
        steps = [sentence(dice, 10) for _ in range(6)]
        guardrail = {"name": "Keeps secrets", "never_says": "password", "severity": "critical"}
        journey = team.add("journey", name=name, steps=steps, guardrails=[guardrail])
        covered = [KINDS["journey"].parse(journey.content).guardrails[0].describe()]
        for n in range(scenarios):
            own = {"journey": journey.key, "rubrics": [self.rubric.key]}
            own["covers"] = {"steps": dice.sample(steps, 2), "guardrails": covered}
            team.add("scenario", **scenario(dice, f"{name} {sentence(dice, 3)} {n}", **own))
        return journey

    def _play(self, suite, badly):
        server, dice = self.team.server, self._dice

        def customer(request):
            said = sum(message["role"] == "assistant" for message in request.messages)
            order = f" A-{dice.randrange(100_000)}" * (not said)
            return "Thanks. ###STOP###" if said == MESSAGES else sentence(dice) + order

        def agent(request):
            usual = "depot" if not badly or dice.random() < 0.7 else ""
            slip = "password" if badly and dice.random() < 0.01 else ""
            calls = [call("find_order", {"status": "sent"}, order="A-1")] * (dice.random() < 0.3)
            return Reply(f"{sentence(dice)} {usual} {slip}", calls)

        def judge(request):
            if badly and dice.random() < 0.03:
                return "I cannot say."
            return judging(**{f"c{dice.choice([1, 1, 2])}": "fail"} if badly else {})(request)

        for role, answer in (("customer", customer), ("agent", agent), ("judge", judge)):
            getattr(server, role).replies(answer)
        return self.team.finish(self.team.start(suite, concurrency=100))


def add_drafts(team, journey, count, dice):
    """A batch of scenarios that wait to be accepted."""
    own = {"workspace_id": journey.workspace_id}
    batch = Batch.objects.create(model=team.item("model", "judge"), paths=[], **own)
    source = {"source": "article", "key": "fees", "name": "Fees", "text": "None."}
    part = Part.objects.create(batch=batch, content=source, state="drafted", **own)
    usual = {"journey": journey.key, "personas": [], "covers": {"steps": []}}
    contents = [
        KINDS["scenario"].parse(scenario(dice, sentence(dice, 5), **usual)).content()
        for _ in range(count)
    ]
    Draft.objects.bulk_create(
        Draft(part=part, ref=f"{batch.pk}-{n}", kind="scenario", content=c, records=[], **own)
        for n, c in enumerate(contents)
    )
    return batch


def _copy_into(run, good, bad, how_many):
    same = [f.column for f in Conversation._meta.concrete_fields if f.column not in _OWN]
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SET LOCAL session_replication_role = replica;  -- checks no foreign key
            CREATE TEMPORARY TABLE pairs AS
            SELECT copy.id AS copy, original.id AS original, gen_random_uuid() AS judging
            FROM runs_conversation copy JOIN runs_conversation original USING (scenario)
            WHERE copy.run_id = {run.pk} AND copy.position < {how_many} AND NOT original.replaced
              AND original.run_id = CASE WHEN copy.position < 20
                OR abs(hashtext(scenario)) % 20 = 0
                OR abs(hashtext(scenario)) % 4 = 1
                  AND hashint8({run.pk} * 100000 + copy.position) > 0
                THEN {bad.pk} ELSE {good.pk} END
            ORDER BY copy.position;
            ANALYZE pairs;
            UPDATE runs_conversation SET {", ".join(f'"{c}" = o."{c}"' for c in same)}
            FROM pairs JOIN runs_conversation o ON o.id = original
            WHERE runs_conversation.id = copy"""
        )
        own = "o.conversation_id = original"
        cursor.execute(_copying(Turn, own, conversation_id="copy"))
        cursor.execute(_copying(Indexed, own, conversation_id="copy"))
        snapshot = f"'{run.snapshot_id}'"
        cursor.execute(
            _copying(Judging, own, id="judging", conversation_id="copy", snapshot_id=snapshot)
        )
        judged = "o.judging_id = (SELECT id FROM runs_judging WHERE conversation_id = original)"
        cursor.execute(_copying(Verdict, judged, judging_id="judging"))
        cursor.execute("DROP TABLE pairs; SET LOCAL session_replication_role = origin")


def _copying(model, condition, **changed):
    columns = {f.column: f'o."{f.column}"' for f in model._meta.concrete_fields if f.column != "id"}
    columns |= changed
    table, names = model._meta.db_table, ", ".join(f'"{name}"' for name in columns)
    return f"""INSERT INTO {table} ({names}) SELECT {", ".join(columns.values())}
        FROM pairs, LATERAL (SELECT * FROM {table} o WHERE {condition} OFFSET 0) o"""
