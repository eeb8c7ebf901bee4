"""Keeping children when nothing can be printed, as when the log's disk is full."""

import os
import signal
import sys

import pytest

from studio.hosting import children
from studio.hosting.children import Child, keeping
from studio.hosting.home import Home
from studio.hosting.ledger import Ledger
from tests.hosting.launching import wait_for


class Full:
    def write(self, text):
        if text:
            self.flush()

    def flush(self):
        raise OSError(28, "No space left on device")


@pytest.fixture
def ledger(tmp_path):
    return Ledger(Home(tmp_path))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_child_is_started_again_though_nothing_can_be_printed(ledger, tmp_path, monkeypatch):
    def main():
        (tmp_path / f"child-of-{os.getppid()}-{os.getpid()}").touch()

    with monkeypatch.context() as patch, keeping(ledger) as keepers:
        patch.setattr(sys, "stdout", Full())
        patch.setattr(sys, "stderr", Full())
        keepers.start(Child("brief", [], main=main))
        wait_for(lambda: len(list(tmp_path.glob(f"child-of-{os.getpid()}-*"))) > 1, 10)


def test_a_child_that_will_not_stop_is_killed_though_nothing_can_be_printed(ledger, monkeypatch):
    monkeypatch.setattr(children, "GRACE_SECONDS", 0.1)
    with monkeypatch.context() as patch, keeping(ledger) as keepers:
        patch.setattr(sys, "stderr", Full())
        keepers.start(Child("deaf", ["sleep", "20"], stop_signal=signal.SIGCONT))
        pid = wait_for(lambda: ledger.living("deaf")).pid
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
