"""`manage.py` with no `up` running. Other tests use it beside one."""

import signal

import pytest

from tests.hosting.launching import MANAGE, is_alive, run, wait_for


@pytest.mark.slow
def test_commands_start_the_services_and_stop_them_again(tmp_path):
    def manage(*arguments):
        done = run([*MANAGE, *arguments], GREENROOM_HOME=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "no issues" in manage("check")
    assert "Applying workspaces.0001" in manage("migrate")
    manage("createsuperuser", "--noinput", "--email=owner@example.com")
    query = "SELECT email FROM workspaces_user"
    assert "owner@example.com" in manage("dbshell", "--", "--command", query)
    assert not (tmp_path / "postgres" / "postmaster.pid").exists()
    assert not (tmp_path / "sockets").is_symlink()


@pytest.mark.slow
def test_runserver_has_a_worker_and_leaves_nothing(launch, migrated_home):
    studio = launch([*MANAGE, "runserver", "0"], until="/setup/", GREENROOM_HOME=migrated_home())
    wait_for(lambda: studio.health()[0] == 200)
    processes = studio.descendants()

    studio.stop(signal.SIGTERM)
    assert not any(map(is_alive, processes))


def test_a_key_given_to_up_is_never_replaced_by_another(launch):
    studio = launch(GREENROOM_SECRET_KEY="given-by-the-operator")
    done = run([*MANAGE, "check"], GREENROOM_HOME=studio.home)

    assert done.returncode == 1
    assert "was given GREENROOM_SECRET_KEY" in done.stderr
    assert not (studio.home / "secret-key").exists()
