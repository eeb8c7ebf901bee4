import pytest

from judging.suite_file import WrongFile, parse_suite, read_suite
from judging.suite_writer import suite_as_yaml
from tests.engine.stage import suite_of

FILE = """\
greenroom: 1
agent:
  kind: http
  url: https://agent.test/chat
  reply: $.answer
journeys:
  - name: Delivery
    scenarios:
      - name: Late
        script: [Où est-il ?]
        criteria:
          - says: depot
"""
SCENARIO = "journeys[0].scenarios[0]"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "suite.yaml").write_bytes(text.encode(encoding))
        return read_suite(tmp_path / "suite.yaml", {})

    return read


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("greenroom: 1", "greenroom: 2", "1: greenroom", "should be 1"),
        ("greenroom: 1", "greenroom: 1\ntrails: 2", "2: trails", "Did you mean “trials”?"),
        (
            "greenroom: 1",
            "greenroom: 1\ngate: {Min pass rate: 1}",
            "2: gate.Min",
            "“min_pass_rate”",
        ),
        ("greenroom: 1", "greenroom: 1\ncolour: red", "2: colour", "not known here."),
        ("$.answer", "a\n  header: {}", "6: agent.header", "“headers”"),
        ("kind: http", "Kind: http", "3: agent.Kind", "“kind”"),
        ("criteria:", "critera:", f"11: {SCENARIO}.critera", "“criteria”"),
        ("says: depot", "never_say: a", f"12: {SCENARIO}.criteria[0].never_say", "“never_says”"),
        ("says: depot", "{says: a, severty: b}", f"12: {SCENARIO}.criteria[0].sev", "“severity”"),
        ("greenroom: 1", "greenroom: 1\ntrials: many", "2: trials", "whole number"),
        ("greenroom: 1", "greenroom: 1\nname:", "2: name", "is empty"),
        (
            "greenroom: 1",
            "greenroom: 1\ngate: {min_pass_rate: 90}",
            "2: gate.min_pass",
            "at most 1",
        ),
        ("  reply: $.answer\n", "", "2: agent.reply", "needed"),
        ("kind: http", "kind: pigeon", "3: agent.kind", "'http', 'openai'"),
        ("kind: http", "kind: HTTP", "3: agent.kind", "Did you mean “http”?"),
        ("kind: http", "kind:\u00a0http", "4", "no-break space"),
        ("greenroom: 1", "```yaml\ngreenroom: 1", "1", "Remove the lines of ```"),
        ("https://agent.test/chat", "agent.test", "4: agent.url", "full address"),
        ("agent.test", "agent..test", "4: agent.url", "not a valid address"),
        ("agent.test", "agent.test:99999", "4: agent.url", "not a valid address"),
        ("agent.test", "me:hush@agent.test", "4: agent.url", "in a header"),
        ("agent.test", "${HOST}", "4: agent.url", "HOST is not set"),
        ("$.answer", "$.[", "5: agent.reply", "not a path"),
        ("$.answer", "a\n  body: {a: '{{ mesage }}'}", "2: agent", "{{ mesage }} is not known"),
        ("$.answer", "a\n  body:\n    a: {{ message }}", "7", "in quotes"),
        ("$.answer", "a\n  headers: {Key: ${KEY}}", "6", "in quotes"),
        ("$.answer", "a\n  headers: {Key: [hush]}", "6: agent.headers.Key", "should be text"),
        ("$.answer", "a\n  reply: b", "6", "given twice"),
        ("  reply", "\treply", "5", "spaces"),
        ("name: Late", "name: Late: again", "9", "in quotes"),
        ("name: Late", "name: !include name.txt", "9", "!include"),
        ("script: [Où est-il ?]", "goal: Find it", f"9: {SCENARIO}", "A model is needed"),
        ("script: [Où est-il ?]", "tags: a", f"9: {SCENARIO}", "a goal, or write a script"),
        ("criteria:", "rubrics: Tone\n        criteria:", f"11: {SCENARIO}.rubrics", "no “Tone”"),
        ("says: depot", "It says: sorry", f"12: {SCENARIO}.criteria[0]", "in quotes"),
        ("says: depot", "never_says: “password”", "12", "curly"),
        ("says: depot", "says: réf #A-1042", "12", "drops all from the # on"),
        ("says: depot", "matches: (", f"12: {SCENARIO}.criteria[0].matches", "cannot be read"),
        ("says: depot", "{says: a, severity: high}", f"12: {SCENARIO}.criteria[0].sev", "critical"),
        ("says: depot", "{calls: a, at_least: 0}", f"12: {SCENARIO}.criteria[0]", "always met"),
    ],
)
def test_a_wrong_file_is_refused_with_the_line_the_key_and_the_cause(read, old, new, place, cause):
    with pytest.raises(WrongFile) as caught:
        read(FILE.replace(old, new))
    message = str(caught.value).partition("suite.yaml:")[2]
    assert message.startswith(place) and cause in message
    assert "hush" not in message


@pytest.mark.parametrize("text", ["", "Hello", "- a", "a: 1\n---\nb: 2", "a: " + "[" * 999, "\0"])
def test_a_file_that_is_no_suite_is_refused(read, text):
    with pytest.raises(WrongFile, match=r"suite\.yaml:\d+: "):
        read(text)


def test_aliases_cannot_blow_a_small_file_up(read):
    lines = [f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]" for n in range(9)]
    with pytest.raises(WrongFile, match="more than 2,000,000 values"):
        read("\n".join(["a0: &a0 x", *lines]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(read, encoding):
    assert read(FILE.replace("\n", "\r\n"), encoding) == read(FILE)


def test_a_file_in_an_old_encoding_is_refused_at_the_line_that_shows_it(read):
    with pytest.raises(WrongFile, match=r":10: .*UTF-8"):
        read(FILE, "cp1252")


def test_numbers_may_be_quoted(read):
    suite = read(FILE.replace("greenroom: 1", "greenroom: '1'\ntrials: '3'"))
    assert (suite.greenroom, suite.trials) == (1, 3)


def test_text_stays_as_it_was_typed(read):
    suite = read(FILE.replace("Où est-il ?", "no, 0042, 12:30, 1.50, 2026-01-02, True"))
    script = suite.journeys[0].scenarios[0].script
    assert script == ["no", "0042", "12:30", "1.50", "2026-01-02", "True"]


def test_free_values_keep_their_types(read):
    body = "{m: '{{ message }}', a: 5, b: '5', c: true, d: False, e: 007, f: null, g: no}"
    sent = read(FILE.replace("$.answer", f"a\n  body: {body}")).agent.body
    assert list(sent.values())[1:] == [5, "5", True, False, "007", None, "no"]


def test_anchors_and_merges_work(read):
    models = "models:\n  customer: &m {base_url: 'http://m.test', model: a}\n"
    judge = read(f"{FILE}{models}  judge: {{<<: *m, model: b}}").models.judge
    assert (judge.base_url, judge.model) == ("http://m.test", "b")


def test_a_snapshot_reads_back_as_the_same_suite(read):
    more = "          - Kind\n          - {calls: a, where: {n: '5'}, applies_when: It is late}\n"
    suite = read(FILE + more)
    assert suite_of(suite.content()) == suite


def test_curly_quotes_that_are_meant_survive_an_export(read):
    suite = read(FILE.replace("depot", "'“depot”'"))
    assert read(suite_as_yaml(suite)) == suite


def test_secrets_are_written_only_for_sending_and_arrive_as_they_were(read):
    suite = read(FILE.replace("$.answer", "a\n  headers: {Key: 'hush $${X}'}"))
    assert "hush" not in suite_as_yaml(suite)
    sent = parse_suite("", suite_as_yaml(suite, with_secrets=True).encode())
    assert sent.agent.headers["Key"].value.get_secret_value() == "hush ${X}"


@pytest.mark.parametrize(
    "line", ["says: depot # 2 of them", "says: depot #why", "says: 'depot' #2"]
)
def test_a_comment_is_no_part_of_a_phrase(read, line):
    suite = read(FILE.replace("says: depot", line))
    assert suite.journeys[0].scenarios[0].criteria[0].says == ["depot"]
