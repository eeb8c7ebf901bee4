import json
import re

import pytest

from studio.accounts.setup import first_workspace, setup_path
from studio.workspaces.models import Member, Workspace
from tests.hosting.launching import GREENROOM, get, run
from tests.studio.test_setup import OWNER


def test_a_token_can_be_had_before_the_first_start_and_while_it_runs(launch, tmp_path):
    printed = [run([GREENROOM, "token"], GREENROOM_HOME=tmp_path).stdout]
    studio = launch(GREENROOM_HOME=tmp_path)
    printed.append(run([GREENROOM, "token"], GREENROOM_HOME=tmp_path).stdout)
    for text in printed:
        assert re.fullmatch(r"greenroom_\w+\n", text)
        _, body = get(f"{studio.url}/api/v1/personas", Authorization=f"Bearer {text.strip()}")
        assert json.loads(body)["count"]
    assert studio.setup_link


@pytest.mark.django_db
def test_the_first_owner_adopts_the_workspace_that_a_token_made(client):
    made = first_workspace()
    client.post(setup_path(), OWNER)
    assert Member.objects.get().workspace == made == Workspace.objects.get(name="Shop")
    assert first_workspace() == made
