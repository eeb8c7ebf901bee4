"""Real services, a real studio and a real browser. Each starts only for the tests that ask."""

import fcntl
import gc
import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest
from django.conf import settings
from django.db import connections

from studio.hosting import presence, project
from studio.hosting import services as hosted_services
from studio.hosting.home import Home
from studio.hosting.storage import in_folder
from studio.hosting.tuning import WHILE_SERVING
from tests.hosting.launching import GREENROOM, Studio, run

UP, READY = (GREENROOM, "up"), "Press Ctrl-C"
CHROMIUM_FLAGS = [
    "--disable-quic",
    # An emulated graphics card, and the window's own pages, would cost each test two seconds.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "SpareRendererForSitePerProcess,"
    # This flag takes the place of Playwright's, of which these matter here.
    "AimEnabled,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,Translate",
]


def pytest_configure():
    """As in the product's own processes, garbage is seldom looked for, and never among modules."""
    gc.freeze()
    gc.set_threshold(WHILE_SERVING)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_stored_files_left():
    yield
    shutil.rmtree(f"{settings.SOCKETS}-home", ignore_errors=True)


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory, worker_id):
    """`migrated_home()` is a new data folder, spared the seconds in which a database is made."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    template = shared / "template"
    with (shared / "template.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            draft = tmp_path_factory.mktemp("template")
            made = run([GREENROOM, "migrate"], GREENROOM_HOME=draft)
            assert made.returncode == 0, made.stderr
            with (draft / "postgres/postgresql.conf").open("a") as configuration:
                configuration.write("fsync = off\n")  # tests end processes, and never the machine
            draft.rename(template)

    def copy():
        home = tmp_path_factory.mktemp("home")
        subprocess.run(["cp", "-a", template / "postgres", home], check=True)
        return home

    return copy


@pytest.fixture(scope="session")
def services(migrated_home):
    """PostgreSQL and Valkey, at the addresses that the test settings name."""
    home = Home(migrated_home())
    with hosted_services.embedded(home, hosted_services.SERVICES, settings.SOCKETS) as urls:
        yield urls
        project.disconnect()
    shutil.rmtree(home.path)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(services):
    """pytest-django asks for this before it opens the test database."""


@pytest.fixture(scope="session", autouse=True)
def _quick_flush():
    """Django empties the tables after each test by making their files anew, and refills some."""

    def deleting(self, style, tables, **options):
        deletes = "".join(f'DELETE FROM "{table}";' for table in tables)
        return [f"SET LOCAL session_replication_role = replica; {deletes}"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "django.db.backends.postgresql.operations.DatabaseOperations.sql_flush", deleting
        )
        patch.setattr(
            "django.core.management.commands.flush.emit_post_migrate_signal", lambda *_: None
        )
        yield


@pytest.fixture(autouse=True)
def _empty_redis(request):
    """Rate limits and queued tasks must not pass from one test to the next."""
    needs = {"services", "db", "transactional_db", "live_server"} & set(request.fixturenames)
    if needs or request.node.get_closest_marker("django_db"):
        with presence.connect(request.getfixturevalue("services")["REDIS_URL"]) as redis:
            redis.flushall()


@pytest.fixture
def launch(tmp_path_factory, migrated_home):
    """`launch(**variables)` starts `greenroom up`, and returns a Studio once it is ready.

    It has a fresh data folder and a free port, unless GREENROOM_HOME or GREENROOM_PORT is given.
    """
    with ExitStack() as stack:

        def launch(command=UP, *, until=READY, **variables):
            if "GREENROOM_HOME" not in variables:
                usual = (command, until) == (UP, READY)
                home = migrated_home() if usual else tmp_path_factory.mktemp("home")
                stack.callback(shutil.rmtree, home, ignore_errors=True)
                variables["GREENROOM_HOME"] = home
            studio = Studio(command, **variables)
            stack.callback(lambda: print(studio.output))  # pytest shows it if the test failed
            stack.callback(studio.clear_up)
            studio.wait_for_output(until)
            return studio

        yield launch


@pytest.fixture
def browser(monkeypatch):
    """One for each test, since Playwright holds this thread's event loop until it stops."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if chromium is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("This test needs chromium on PATH.")
    # Django takes that loop for async code, and would refuse the test's own queries.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    connection = connections["default"]
    with sync_playwright() as playwright:
        # It would also give them a second connection, outside the test's transaction.
        connections["default"] = connection
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()
        del connections["default"]


@pytest.fixture
def stored_files(settings, tmp_path):
    """An empty folder behind `default_storage`."""
    settings.STORAGES = settings.STORAGES | {"default": in_folder(tmp_path / "files")}
    return tmp_path / "files"
