"""`greenroom up`, from outside."""

import shutil
import signal
import socket
import stat
from contextlib import suppress

import psutil
import pytest

from studio.hosting import services
from studio.hosting.home import Home
from tests.hosting.launching import GREENROOM, get, is_alive, run, wait_for

SAVE = "Workspace.objects.create(name='Köln 東京')"
READ = "print(*Workspace.objects.values_list('name', flat=True))"
CHILDREN = ["web", "worker", "scheduler", "sample-agent", "valkey", "postgres"]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_first_start_is_ready_and_private(launch, tmp_path):
    home = tmp_path / "a long name, with spaces & 'quotes'" / ("deep" * 50) / "größe"
    tmp_path.chmod(0o700)
    studio = launch(GREENROOM_HOME=home)

    assert studio.health() == (200, {"database": "ready", "redis": "ready", "worker": "ready"})
    assert studio.url.startswith("http://127.0.0.1:")
    sample = services.offer(Home(home))["GREENROOM_SAMPLE_AGENT_URL"]
    assert get(f"{sample}/healthz")[0] == 200
    assert (home / "postgres" / "PG_VERSION").read_text() == "18\n"
    assert mode(home / "secret-key") == mode(home / "running.json") == 0o600
    assert mode(tmp_path) == mode(home) == mode(home / "sockets") == 0o700
    for name in ("postgres", "valkey"):
        assert studio.child(name).username() not in ("root", "nobody")
        assert studio.child(name).net_connections("inet") == []


def test_a_second_start_keeps_the_data_and_the_link_lasts_until_there_is_an_owner(launch):
    first = launch()
    first.shell(SAVE)
    first.stop()

    second = launch(GREENROOM_HOME=first.home)
    assert second.shell(READ) == "Köln 東京"
    assert second.setup_link.removeprefix(second.url) == first.setup_link.removeprefix(first.url)
    second.manage("createsuperuser", "--noinput", "--email=owner@example.com")
    second.stop()

    assert launch(GREENROOM_HOME=first.home).setup_link is None


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_leaves_nothing(launch, number):
    studio = launch()
    processes, sockets = studio.descendants(), (studio.home / "sockets").resolve()
    assert len(processes) >= len(CHILDREN)

    assert studio.stop(number) == 0
    assert not any(map(is_alive, processes))
    assert not sockets.exists()
    assert "Traceback" not in studio.output and "killed" not in studio.output


@pytest.mark.parametrize("moment", ["Creating the database", "Applying"])
@pytest.mark.slow
def test_an_interrupted_first_start_can_be_repeated(launch, moment):
    studio = launch(until=moment)
    processes = studio.descendants()
    assert studio.stop(signal.SIGINT) == 0
    wait_for(lambda: not any(map(is_alive, processes)))

    assert launch(GREENROOM_HOME=studio.home).health()[0] == 200


@pytest.mark.parametrize("victims", ["up alone", "everything"])
@pytest.mark.slow
def test_a_start_after_kill_9_recovers(launch, victims):
    first = launch()
    first.shell(SAVE)
    processes = first.descendants()
    first.stop(signal.SIGKILL)
    if victims == "everything":
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    second = launch(GREENROOM_HOME=first.home, GREENROOM_PORT=first.url.rpartition(":")[2])
    assert second.url == first.url
    assert second.shell(READ) == "Köln 東京"
    assert not any(map(is_alive, processes))


@pytest.mark.slow
def test_a_child_that_dies_is_started_again(launch):
    studio = launch()
    for name in CHILDREN:
        victim = studio.child(name)
        victim.kill()
        wait_for(lambda: studio.child(name) != victim and studio.health()[0] == 200)  # noqa: B023
        assert f"The {name} process was ended by signal 9" in studio.output


def test_a_second_up_on_the_same_folder_is_told_so(launch):
    studio = launch()
    second = run([GREENROOM, "up", "--port=0"], GREENROOM_HOME=studio.home)

    assert second.returncode == 1
    assert f"already running on {studio.home} (process {studio.process.pid}" in second.stderr
    assert studio.health()[0] == 200


def test_a_copy_of_a_running_folder_leaves_the_original_alone(launch, tmp_path):
    studio = launch()
    worker = studio.child("worker")
    ignored = shutil.ignore_patterns("postgres", "programs")
    shutil.copytree(studio.home, tmp_path / "copy", symlinks=True, ignore=ignored)

    launch(GREENROOM_HOME=tmp_path / "copy")
    assert is_alive(worker)
    assert studio.health()[0] == 200


def test_a_taken_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run([GREENROOM, "up"], GREENROOM_HOME=tmp_path, GREENROOM_PORT=port)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: Port {port} is already in use")


@pytest.mark.slow
def test_a_database_that_cannot_start_shows_its_log(launch):
    studio = launch()
    studio.stop()
    with (studio.home / "postgres" / "postgresql.conf").open("a") as file:
        file.write("no_such_setting = 1\n")

    done = run([GREENROOM, "up", "--port=0"], GREENROOM_HOME=studio.home)
    assert done.returncode == 1
    assert "postgres process keeps failing" in done.stderr and "no_such_setting" in done.stderr


@pytest.mark.parametrize(
    ("variable", "not_started"), [("DATABASE_URL", "postgres"), ("REDIS_URL", "valkey")]
)
def test_either_service_can_be_the_operators(launch, own_services, variable, not_started):
    studio = launch(**{variable: own_services[variable]})
    assert studio.health()[0] == 200
    assert {file.name for file in (studio.home / "processes").iterdir()} == set(CHILDREN) - {
        not_started
    }


@pytest.mark.parametrize("variable", ["DATABASE_URL", "REDIS_URL"])
def test_an_unreachable_service_is_named(own_services, tmp_path, variable):
    urls = own_services | services.urls(tmp_path.parent / "absent", [variable])
    done = run([GREENROOM, "up", "--port=0"], GREENROOM_HOME=tmp_path, **urls)
    assert done.returncode == 1
    assert f"at {variable}:" in done.stderr and "Traceback" not in done.stderr


def test_each_worker_asked_for_is_started_and_stopped(launch):
    studio = launch(GREENROOM_WORKERS=2)
    workers = [studio.child("worker"), studio.child("worker-2")]
    studio.wait_for_workers(2)
    assert len(set(workers)) == 2
    studio.stop()
    assert not any(map(is_alive, workers))
