"""The guide in docs/tls.md, followed with a real nginx."""

import getpass
import re
import shutil
import socket
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.steps import click
from tests.hosting.launching import CHECKOUT, wait_for

pytestmark = pytest.mark.slow

PASSWORD = "a long enough password"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def nginx(tmp_path):
    if shutil.which("nginx") is None:
        pytest.skip("This test needs nginx on PATH.")
    started = []

    def start(port, upstream):
        certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost"
        files = "-keyout greenroom.key -out greenroom.crt"
        subprocess.run(["openssl", *f"{certificate} {files}".split()], cwd=tmp_path, check=True)
        guide = re.search(r"(?s)```nginx(.*?)```", (CHECKOUT / "docs/tls.md").read_text())[1]
        guide = guide.replace("listen 443", f"listen 127.0.0.1:{port}")
        guide = guide.replace("http://127.0.0.1:8000", upstream).replace("/etc/ssl", str(tmp_path))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (tmp_path / "nginx.conf").write_text(
            f"user {getpass.getuser()}; daemon off; master_process off; pid nginx.pid; events {{}}"
            f"http {{ access_log off; {folders} {guide} }}"
        )
        started.append(
            subprocess.Popen(["nginx", "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"])
        )
        wait_for(lambda: is_open(port), seconds=20)

    yield start
    for process in started:
        process.terminate()
        process.wait()


def test_behind_nginx_one_signs_in_posts_a_form_and_watches_a_run(nginx, launch, browser):
    public = f"https://localhost:{(port := free_port())}"
    studio = launch(GREENROOM_PUBLIC_URL=public, GREENROOM_TRUSTED_PROXIES="127.0.0.1")
    nginx(port, studio.url)
    studio.shell(
        "from studio.accounts.setup import create_first_owner\n"
        f"create_first_owner('Sam', 'sam@example.com', {PASSWORD!r}, 'Our team')"
    )
    assert "no issues" in studio.manage("check", "--deploy", "--fail-level=WARNING")

    page, frames = browser.new_context(ignore_https_errors=True).new_page(), []
    page.on("websocket", lambda live: live.on("framereceived", lambda _: frames.append(live.url)))
    assert page.goto(public).headers["strict-transport-security"] == "max-age=31536000"
    page.get_by_label("Email").fill("sam@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")
    click(page, "Load the sample")
    with studio.without_restarts():  # so that the run can end only on an open page
        (worker := studio.child("worker")).suspend()
        click(page, "Start the run")
        expect(page.locator("[ws-connect][data-live]")).to_be_attached()
        worker.resume()
    expect(page.locator("#run-head")).to_contain_text("Finished")
    assert frames[-1].startswith(f"wss://localhost:{port}/live/runs/")
    assert {cookie["secure"] for cookie in page.context.cookies()} == {True}

    plain = HTTPConnection(urlsplit(studio.url).netloc)
    plain.request("GET", "/runs/")
    assert plain.getresponse().headers["Location"] == f"{public}/runs/"
