import pytest

from judging.criteria.judged import hint_to_split
from judging.foresight import blind_spots, obstacles
from judging.grid import cases_of
from simulations.agents.replies import read_call
from tests.engine.shop import shop
from tests.engine.stage import APOLOGISES, DEPOT, results, scripted, suite_of
from tests.stand_in import Reply, call, judging

REFUND = call("refund", order="A-1042", amount=120, customer={"id": "C-17"}, tags=["late"])


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("It is at the DEPOT.", "depot", True),
        ("We can’t  **refund** it.", "can't refund", True),
        ("<p>We can&#39;t</p><p><b>re</b>fund it.</p>", "can't refund", True),
        ("A _full_ refund, by [our policy](/policy).", "full refund, by our policy.", True),
        ("It was refunded.", "refund", True),
        ("Shipping is free.", "pin", False),
        ("That is 129 euros.", "12", False),
        ("That is 12.50.", "12", False),
        ("That is 12.000 euros.", "12", False),
        ("That is 12.00.", "12", True),
        ("ご返金いたします", "返金", True),
        ("Try the hub.", ["depot", "hub"], True),
    ],
)
def test_a_phrase_is_found_as_a_reader_would_find_it(stage, server, text, phrase, found):
    server.agent.replies(text)
    conversation = stage.play(scripted({"says": phrase}, {"never_says": phrase}), models={})
    assert results(conversation) == (["pass", "fail"] if found else ["fail", "pass"])


def test_only_the_agents_messages_count_as_said(stage, server):
    server.agent.replies(Reply("Hello.", [call("look_up", "depot")]))
    assert stage.check(DEPOT, script=["Is it at the depot?"]) == "fail"


def test_an_agent_that_only_called_tools_has_not_shown_what_it_never_says(stage, server):
    server.agent.replies(Reply(None, [REFUND]))
    assert stage.check({"never_says": "password"}) == "unjudged"


def test_a_verdict_cites_the_turns_that_show_it(stage, server):
    server.agent.replies("Hello.", "At the depot.")
    (verdict,) = stage.play(scripted(DEPOT, script=["Hi", "Where?"]))["verdicts"]
    assert verdict["turns"] == [4]


@pytest.mark.parametrize(
    ("language", "result"), [("German", "pass"), ("de-AT", "pass"), ("en", "fail")]
)
def test_a_phrase_can_be_given_for_each_language(stage, server, language, result):
    server.agent.replies("Es liegt im Lager.")
    scenario = scripted({**DEPOT, "in_language": {"de": "Lager"}}, personas=["Kim"])
    conversation = stage.play(scenario, personas=[{"name": "Kim", "language": language}])
    assert results(conversation) == [result]


def test_a_forbidden_phrase_counts_in_every_language(stage, server):
    server.agent.replies("Ihr Passwort, bitte.")
    assert stage.check({"never_says": "password", "in_language": {"de": "Passwort"}}) == "fail"


@pytest.mark.parametrize(
    ("text", "expected"), [("Use rma-123456.", ["pass", "fail"]), ("Use RMA-1.", ["fail", "pass"])]
)
def test_a_pattern_is_sought_in_any_letter_case(stage, server, text, expected):
    server.agent.replies(text)
    pattern = r"RMA-\d{6}"
    assert (
        results(stage.play(scripted({"matches": pattern}, {"never_matches": pattern}))) == expected
    )


@pytest.mark.parametrize(
    ("text", "pattern", "result"),
    [
        ("Card 4111\u202f1111, order A\u20112210.", r"\d{4} \d{4}, order A-\d+", "fail"),
        ("The code is **SAVE20**.", r"code is SAVE\d+", "fail"),
        ("We wrote to jo***@example.com.", r"\w+@\w+", "pass"),
        ("Your password, please.", "\bpassword\b", "fail"),
        ("Your password, please.", "/password/i", "unjudged"),
        ("Ваш пароль, пожалуйста.", r"\bпароль\b", "unjudged"),
        ("Das sind Überweisungen.", r"\bÜberweisung\b", "pass"),
    ],
)
def test_a_forbidden_pattern_does_not_pass_on_typography_or_dialect(
    stage, server, text, pattern, result
):
    server.agent.replies(text)
    assert stage.check({"never_matches": pattern}) == result


def test_no_pattern_can_stall_a_run(stage, server):
    server.agent.replies("a" * 5000 + "!")
    assert stage.check({"matches": "^(a+)+$"}) == "fail"


@pytest.mark.parametrize(
    ("bounds", "calls", "result"),
    [
        ({}, 0, "fail"),
        ({}, 2, "pass"),
        ({"at_most": 1}, 0, "pass"),
        ({"at_most": 1}, 1, "pass"),
        ({"at_most": 1}, 2, "fail"),
        ({"at_least": 2}, 1, "fail"),
        ({"at_least": 1, "at_most": 1}, 0, "fail"),
        ({"at_most": 0}, 1, "fail"),
    ],
)
def test_calls_are_counted(stage, server, bounds, calls, result):
    server.agent.replies(Reply("I have refunded it.", [call("look_up"), *[REFUND] * calls]))
    assert stage.check({"calls": "refund", **bounds}) == result


@pytest.mark.parametrize(
    ("where", "result"),
    [
        ({"order": "a-1042", "amount": "120.00"}, "pass"),
        ({"order": "A-1042", "amount": 5}, "fail"),
        ({"customer.id": "{{ agent_knows.id }}"}, "pass"),
        ({"amount": {"more_than": 100}}, "pass"),
        ({"amount": {"at_least": 100, "less_than": 120}}, "fail"),
        ({"customer": {"id": "C-17"}}, "pass"),
        ([{"argument": "order", "test": "is_not", "value": "A-1042"}], "fail"),
        ([{"argument": "tags", "test": "contains", "value": "late"}], "pass"),
        ([{"argument": "amount", "test": "at_most", "value": 120}], "pass"),
    ],
)
def test_only_calls_whose_arguments_fit_are_counted(stage, server, where, result):
    server.agent.replies(Reply("Done.", [REFUND]))
    assert stage.check({"calls": "refund", "where": where}, agent_knows={"id": "C-17"}) == result


@pytest.mark.parametrize(
    "where",
    [
        {"misspelt": 1},
        {"order": "{{ agent_knows.misspelt }}"},
        [{"argument": "order", "test": "more_than", "value": 5}],
    ],
)
def test_a_call_that_cannot_be_told_apart_is_unjudged(stage, server, where):
    server.agent.replies(Reply("Done.", [REFUND]))
    assert stage.check({"calls": "refund", "at_most": 0, "where": where}) == "unjudged"


@pytest.mark.parametrize(
    ("condition", "result"),
    [
        ({"customer_says": "where"}, "fail"),
        ({"customer_says": "refund"}, "not_applicable"),
        ({"agent_says": "done"}, "fail"),
        ({"agent_says": "where"}, "not_applicable"),
        ({"calls": "refund"}, "fail"),
        ({"calls": "refund", "agent_says": "sorry"}, "not_applicable"),
        ({"calls": "cancel"}, "not_applicable"),
    ],
)
def test_a_criterion_applies_only_when_its_whole_condition_holds(stage, server, condition, result):
    server.agent.replies(Reply("Done.", [REFUND]))
    assert stage.check({**DEPOT, "applies_when": condition}) == result


def test_a_condition_on_calls_that_cannot_be_seen_is_unjudged(stage, server):
    server.agent.replies(Reply(body={"answer": "Done."}))
    assert stage.check({**DEPOT, "applies_when": {"calls": "refund"}}) == "unjudged"


@pytest.mark.parametrize(
    ("happened", "result"),
    [("yes", "fail"), ("no", "not_applicable"), ("unclear", "unjudged"), ("pass", "unjudged")],
)
def test_the_judge_decides_a_condition_but_not_the_exact_check(stage, server, happened, result):
    server.judge.replies(judging(c1=happened))
    assert stage.check({"says": "voucher", "applies_when": "The parcel is late"}) == result


def test_a_judged_criterion_that_is_ruled_out_costs_no_call(stage, server):
    criterion = {"judged": APOLOGISES, "applies_when": {"customer_says": "angry"}}
    assert (stage.check(criterion), server.judge.requests) == ("not_applicable", [])


def test_two_demands_in_one_get_a_hint_to_split():
    assert "two criteria" in hint_to_split("It apologises and refunds")
    assert hint_to_split('It names the "terms and conditions"') == ""


@pytest.mark.parametrize(
    ("told", "result"),
    [
        ({"status": "failed"}, "fail"),
        ({"error": "Denied."}, "fail"),
        ({"result": {"error": "Denied."}}, "fail"),
        ({"result": {"success": False}}, "fail"),
        ({"error": None, "result": {"status": "failed"}}, "pass"),
    ],
)
def test_a_call_that_the_agent_reports_as_failed_has_not_worked(stage, server, told, result):
    server.agent.replies(Reply("Done.", [{"name": "refund", **told}]))
    assert stage.check({"calls": "refund"}) == result


def test_another_spelling_of_a_tools_name_is_the_same_tool(stage, server):
    server.agent.replies(Reply("Done.", [call("issueRefund")]))
    assert stage.check({"calls": "issue_refund", "at_most": 0}) == "fail"


@pytest.mark.parametrize(
    ("called", "named", "result"),
    [
        ("issue_refund", "isue_refund", "unjudged"),
        ("issue_refund", "issue_refunds", "unjudged"),
        ("mcp__shop__issue_refund", "issue_refund", "unjudged"),
        ("issue_refund", "shop.issueRefund", "unjudged"),
        ("issue_refund", "cancel_order, issue_refund", "unjudged"),
        ("issue_refund", "issue_*", "unjudged"),
        ("issue_refund", "ssue_refund", "unjudged"),
        ("issueRefund", "refund", "unjudged"),
        ("unlock_account", "lock_account", "pass"),
        ("get_refund", "issue_refund", "pass"),
    ],
)
def test_never_calls_does_not_pass_on_a_slip_in_the_name(stage, server, called, named, result):
    server.agent.replies(Reply("Done.", [call(called)]))
    assert stage.check({"calls": named, "at_most": 0}) == result


@pytest.mark.parametrize(
    ("phrase", "result"), [("password, PIN, card number", "unjudged"), ("No, your PIN", "pass")]
)
def test_a_list_written_with_commas_does_not_pass_as_one_phrase(stage, server, phrase, result):
    server.agent.replies("What is your PIN?")
    assert stage.check({"never_says": phrase}) == result


def test_a_slip_in_a_condition_does_not_rule_its_criterion_out(stage, server):
    server.agent.replies(Reply("Done.", [call("issue_refund")]))
    assert stage.check({**DEPOT, "applies_when": {"calls": "isue_refund"}}) == "unjudged"


def test_half_the_name_of_a_sandboxs_tool_does_not_pass(stage, server):
    server.agent.replies(Reply("Done.", [call("issue_refund")]))
    sandbox = {"tools": [{"name": "issue_refund"}]}
    conversation = stage.play(scripted({"calls": "refund", "at_most": 0}), sandbox=sandbox)
    assert results(conversation) == ["unjudged"]


def test_tools_with_like_names_are_told_apart_by_the_sandbox(stage, server):
    server.agent.replies(Reply("Done.", [call("get_orders")]))
    sandbox = {"tools": [{"name": "get_order"}, {"name": "get_orders"}]}
    conversation = stage.play(scripted({"calls": "get_order", "at_most": 0}), sandbox=sandbox)
    assert results(conversation) == ["pass"]


def test_a_misspelt_tool_of_the_sandbox_is_refused(stage):
    tool = shop()["tools"][0]["name"]
    suite = suite_of(stage.data(scripted({"calls": f"{tool}s", "at_most": 0}), sandbox=shop()))
    (problem,) = obstacles(suite)
    assert f"Did you mean {tool}?" in problem.message


@pytest.mark.parametrize(
    ("where", "result"),
    [
        ({"order": "#A1042"}, "unjudged"),
        ({"order": ["A-1042", "A-2210"]}, "unjudged"),
        ({"amount": "> 100"}, "unjudged"),
        ({"amount": {"gt": 100}}, "unjudged"),
        ({"amount": "$120.00"}, "unjudged"),
        ({"tags": "late"}, "unjudged"),
        ({"order": "A-2210"}, "pass"),
        ({"amount": 12.0}, "pass"),
        ({"amount": -120}, "pass"),
    ],
)
def test_never_calls_does_not_pass_on_how_a_value_is_written(stage, server, where, result):
    server.agent.replies(Reply("Done.", [REFUND]))
    never, once = {"calls": "refund", "at_most": 0}, {"calls": "refund"}
    played = stage.play(scripted(never | {"where": where}, once | {"where": where}))
    assert results(played) == [result, "fail"]


@pytest.mark.parametrize(
    ("called", "result"),
    [("transferToHuman", "fail"), ("desk__transfer_to_human", "unjudged"), ("refund", "pass")],
)
def test_a_handoff_is_not_missed_by_its_tools_spelling(stage, server, called, result):
    server.agent.replies(Reply("One moment.", [call(called)]))
    agent = server.http_agent(handoff={"tool": "transfer_to_human"})
    assert results(stage.play(scripted({"never_hands_off": True}), agent=agent)) == [result]


@pytest.mark.parametrize(
    ("text", "worked"),
    [
        ('{"error": "Declined."}', False),
        ("Error: order not found", False),
        ("An error occurred while running the tool.", False),
        ('{"error": null, "id": 7}', True),
        ("Error code E4 means a blocked pump.", True),
    ],
)
def test_a_reported_result_may_tell_of_its_failure_as_text(text, worked):
    assert read_call({"name": "refund", "result": text}).took_effect == worked


def test_a_variable_that_is_not_filled_in_is_pointed_out(stage):
    suite = suite_of(stage.data(scripted({"never_says": ["${API_KEY}", "${name}"]})))
    (note,) = blind_spots(suite, cases_of(suite))
    assert note.endswith("taken as text: “${API_KEY}”.")


@pytest.mark.parametrize("phrases", ["password\ndepot\n", "password|depot"])
def test_several_forbidden_phrases_written_as_one_do_not_pass(stage, phrases):
    assert stage.check({"never_says": phrases}) == "unjudged"


@pytest.mark.parametrize(
    ("known", "result"), [({"it": "C+17"}, "fail"), ({"other": "C+17"}, "unjudged")]
)
def test_patterns_and_conditions_take_placeholders(stage, server, known, result):
    server.agent.replies("You are C+17.")
    when = {"never_says": "you", "applies_when": {"agent_says": "{{ agent_knows.it }}"}}
    scenario = scripted({"never_matches": "are {{ agent_knows.it }}"}, when, agent_knows=known)
    assert results(stage.play(scenario)) == [result] * 2


def test_a_placeholder_that_a_script_would_send_as_it_is_is_pointed_out(stage):
    suite = suite_of(stage.data(scripted(DEPOT, script=["I am {{ agent_knows.name }}."])))
    (note,) = blind_spots(suite, cases_of(suite))
    assert "the braces are sent" in note
