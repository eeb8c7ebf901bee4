"""The commands that Compose names, each in a process of its own."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
import yaml

from tests.hosting.launching import CHECKOUT, GREENROOM, get, run, wait_for

COMPOSE = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]


def installed(command):
    assert command[0] == "greenroom"
    return [GREENROOM, *command[1:]]


@pytest.mark.slow
def test_the_parts_make_a_studio(launch, own_services):
    variables = own_services | {"GREENROOM_SECRET_KEY": "shared-by-every-part"}

    def is_healthy(part):
        check = COMPOSE[part]["healthcheck"]["test"][1:]
        return run(installed(check), **variables).returncode == 0

    too_early = run([GREENROOM, "web", "--port=0"], **variables)
    assert "Run `greenroom migrate`" in too_early.stderr
    assert run(installed(COMPOSE["migrate"]["command"]), **variables).returncode == 0

    web = launch([GREENROOM, "web"], until="/setup/", **variables)
    assert web.health()[0] == 503
    for part in ("scheduler", "worker"):
        assert not is_healthy(part)
        process = launch(installed(COMPOSE[part]["command"]), until="", **variables)
        wait_for(lambda: is_healthy(part))  # noqa: B023
    assert web.health()[0] == 200

    assert process.stop(signal.SIGTERM) == 0
    assert not is_healthy("worker")
    assert web.health()[0] == 503


def test_the_sample_agent_runs_alone(launch):
    agent = launch([GREENROOM, "sample-agent", "--port=0"], until="\n")
    assert get(f"{agent.url}/healthz")[0] == 200


@pytest.mark.slow
def test_machines_that_start_together_take_turns_to_migrate(own_services, tmp_path):
    def migrate(_):
        return run([GREENROOM, "migrate"], GREENROOM_HOME=tmp_path, **own_services)

    with ThreadPoolExecutor() as pool:
        done = list(pool.map(migrate, range(3)))
    assert [one.stderr for one in done] == [""] * 3
    assert sum("Applying" in one.stdout for one in done) == 1


def test_a_database_user_who_may_create_no_tables_is_told_so(tmp_path, own_services):
    url = own_services["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE ROLE guest")
    as_guest = own_services | {"DATABASE_URL": f"{url}?options=-crole%3Dguest"}
    done = run([GREENROOM, "migrate"], GREENROOM_HOME=tmp_path, **as_guest)
    assert "Make it the database's owner" in done.stderr and "Traceback" not in done.stderr
