import json
import logging
import logging.config

import pytest
from django.conf import settings

from studio.hosting.logs import JSONLines, about
from studio.run_pages.run_page import RunPage

PRIVATE = "my card is 4111"


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(JSONLines())
    return lambda: [json.loads(line) for line in caplog.text.splitlines()]


def test_a_finished_run_is_a_line_with_its_ids(team, lines):
    run = team.play(team.suite())
    [line] = lines()
    assert (line["workspace"], line["run"], line["level"]) == (run.workspace_id, run.pk, "info")
    assert line["message"] == "Run 1 finished, and its gate is: passed"


def test_a_fault_names_its_place_and_quotes_neither_the_error_nor_the_path(
    team, lines, monkeypatch
):
    def broken(*_):
        raise ValueError(PRIVATE)

    run = team.start(team.suite())
    monkeypatch.setattr(RunPage, "__init__", broken)
    team.client.raise_request_exception = False
    team.client.get(run.get_absolute_url())
    [line] = lines()
    assert (line["workspace"], line["run"]) == (run.workspace_id, run.pk)
    assert (line["route"], line["error"]) == ("runs/<int:pk>/", "ValueError")
    assert line["traceback"][-1].endswith("in broken")
    assert PRIVATE not in str(line) and run.get_absolute_url() not in str(line)


def test_no_error_is_quoted_however_it_is_logged(lines):
    error = ValueError(PRIVATE)
    with about(conversation="c-1"):
        logging.getLogger("studio.any").warning("It broke\nagain: %r", error)
        logging.getLogger("asyncio").error(f"Never retrieved: {error!r}", exc_info=error)
    assert [line["conversation"] for line in lines()] == ["c-1", "c-1"]
    assert PRIVATE not in str(lines())


def test_the_default_format_names_errors_and_their_causes_and_quotes_none(caplog):
    chosen = settings.LOGGING["formatters"][settings.LOGGING["handlers"]["console"]["formatter"]]
    formatter = logging.config.DictConfigurator({}).configure_formatter(dict(chosen))
    caplog.handler.setFormatter(formatter)
    try:
        raise ValueError(PRIVATE) from KeyError(PRIVATE)
    except ValueError as error:
        with about(run=7):
            logging.getLogger("judging.engine").exception("It crashed: %r", error)
    assert "judging.engine run=7: It crashed: 'ValueError'" in caplog.text
    assert "KeyError" in caplog.text and "test_logs.py" in caplog.text
    assert PRIVATE not in caplog.text
