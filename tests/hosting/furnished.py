"""A studio with a secret, two-factor sign-in, a finished run and a recording, met by commands."""

import json

from tests.hosting.launching import GREENROOM, MANAGE, run

KEY = "sk-a-very-secret-key"

_PREAMBLE = """
import json
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP
from allauth.mfa.utils import decrypt
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from studio.runs.starting import start_run
from studio.upkeep.files import files_under
from studio.workspaces.scope import inside
from studio.accounts.setup import create_first_owner
from tests.studio.team import Team, work
"""
_FURNISH = """
owner = create_first_owner("Sam", "sam@example.com", "a long enough password", "Our team")
TOTP.activate(owner.user, "SEEDSEEDSEEDSEED")
RecoveryCodes.activate(owner.user)
Session.objects.create(session_key="a-session-key", expire_date="2100-01-01T00:00Z")
with inside(owner.workspace_id):
    team = Team(owner.user, None, None)
    team.add("agent", name="Agent", **{agent!r})
    team.add("journey", name="Delivery")
    lines = ["Tab\\there, a \\\\ and \\\\N,\\nand 配送?"]
    criteria = [{{"says": "depot"}}]
    team.add("scenario", name="Late", journey="delivery", script=lines, criteria=criteria)
    played = team.play(team.add("suite", name="Suite", journeys=["delivery"]))
    name = f"recordings/{{played.conversations.get().pk}}/call/1.wav"
    default_storage.save(name, ContentFile(bytes(range(256)) * 99))
"""
_DESCRIBE = """
seeds = [a.data.get("secret") or a.data["seed"] for a in Authenticator.objects.all()]
print(json.dumps({
    "turns": list(Turn.everywhere.order_by("pk").values_list("text", flat=True)),
    "gates": [run.summary for run in Run.everywhere.order_by("pk")],
    "files": {name: default_storage.open(name).read().hex() for name in files_under()},
    "two-factor": sorted(map(decrypt, seeds)),
}))
"""
_PLAY = """
with inside(Workspace.objects.get().pk):
    print(Team(None, None, None).play(Item.objects.get(kind="suite")).summary["decision"])
"""


class Place:
    """Wherever these variables put a studio's data."""

    def __init__(self, home, **variables):
        self.home = home
        self.variables = {"GREENROOM_HOME": home, "GREENROOM_ALLOWED_NETWORKS": "127.0.0.0/8"}
        self.variables |= variables

    def command(self, *arguments, **variables):
        return run([GREENROOM, *arguments], input="", **self.variables | variables)

    def succeeds(self, *arguments, **variables):
        done = self.command(*arguments, **variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def refusal(self, *arguments, **variables):
        done = self.command(*arguments, **variables)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
        return done.stderr

    def shell(self, code, **variables):
        command = [*MANAGE, "shell", "--verbosity=0", "--command", _PREAMBLE + code]
        done = run(command, **self.variables | variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def furnish(self, server):
        self.succeeds("migrate")
        agent = server.http_agent(headers={"Authorization": f"Bearer {KEY}"})
        return json.loads(self.shell(_FURNISH.format(agent=agent) + _DESCRIBE))

    def describe(self):
        return json.loads(self.shell(_DESCRIBE))

    def secret_reaches(self, server):
        before = len(server.agent.requests)
        passed = self.shell(_PLAY) == "passed"
        sent = [request.headers["Authorization"] for request in server.agent.requests[before:]]
        return passed and sent == [f"Bearer {KEY}"]
