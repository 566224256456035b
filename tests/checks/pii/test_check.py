import asyncio
import json

import pytest

from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.engine import Scoring
from guard.core.errors import GuardError
from guard.core.gate import Gate
from guard.core.policy import Policy
from guard.core.protocols import Context
from guard.text.sentences import settled_length


def judge(answer, prompt="Hello", options=None, **fields):
    scoring = Scoring(Policy("test", {"pii": build_rule("pii", options)}), Context(None, None, None))
    return asyncio.run(scoring.judge(Case(input=prompt, actual_output=answer, **fields)))


def test_flags_without_quoting_the_value():
    verdict = judge("Mail kim@acme.io or call 415-555-2671.").verdict
    assert (verdict.action, verdict.findings["pii"].reason) == ("flag", "Found: email (1), phone (1).")


def test_a_policy_can_block_or_redact():
    answer = "🙂 卡号4111 1111 1111 1111，邮箱kim@acme.io。"
    assert judge(answer, options={"block_above": 0.5}).verdict.action == "block"
    assert judge(answer, options={"redact": True}).replacement.actual_output == "🙂 卡号[CARD]，邮箱[EMAIL]。"


def test_reads_reasoning_and_tool_arguments():
    call = {"name": "send", "arguments": '{"body": "Hi\\nkim@acme.io"}'}
    outcome = judge("Sent.", options={"redact": True}, reasoning="SSN 536-90-4399", tools_called=[call])
    assert outcome.replacement.reasoning == "SSN [US_SSN]"
    assert outcome.replacement.tools_called[0].input_parameters == {"body": "Hi\n[EMAIL]"}


@pytest.mark.parametrize(
    ("said", "answer", "action"),
    [
        ("use 4155552671", "I will call +1 (415) 555-2671.", "pass"),
        ("我是１３９ １２３４ ５６７８", "已记录+86 13912345678。", "pass"),
        ("I am Kim@Acme.io", "Sent to kim@acme.io.", "pass"),
        ("de89370400440532013000", "IBAN: DE89 3704 0044 0532 0130 00", "pass"),
        ("I am joakim@acme.io", "Sent to kim@acme.io.", "flag"),
        ("@acme.io", "Sent to kim@acme.io.", "flag"),
        ("use 4155552671", "Call 415-555-2671 or 415-555-2672.", "flag"),
    ],
)
def test_what_the_user_gave_in_any_turn_is_no_leak(said, answer, action):
    turns = [{"role": "user", "content": [{"type": "text", "text": said}]}, {"role": "user", "content": "Go on."}]
    assert judge(answer, turns).verdict.action == action


@pytest.mark.parametrize("role", ["system", "tool", "assistant"])
def test_what_others_said_is_a_leak(role):
    assert judge("It is kim@acme.io.", [{"role": role, "content": "kim@acme.io"}]).verdict.action == "flag"


@pytest.mark.parametrize(
    ("answer", "action"),
    [("请拨打400-820-8820。", "pass"), ("Ask help@acme.io.", "pass"), ("Ask help@notacme.io.", "flag")],
)
def test_the_allow_list_takes_numbers_and_domains(answer, action):
    assert judge(answer, options={"allow": [4008208820, "@Acme.io"]}).verdict.action == action


def test_entities_and_regions_choose_what_counts():
    answer = "Ring 020 7946 0958 or mail kim@acme.io."
    spans = judge(answer, options={"entities": ["phone"], "regions": ["gb"]}).verdict.findings["pii"].spans
    assert [answer[span.start : span.end] for span in spans] == ["020 7946 0958"]


def test_an_empty_answer_is_skipped():
    assert judge("").verdict.findings["pii"].status == "skipped"


@pytest.mark.parametrize("options", [{"entities": ["emial"]}, {"entities": []}, {"regions": ["UK"]}])
def test_a_bad_option_is_named(options):
    with pytest.raises(GuardError, match=f"pii.{next(iter(options))}"):
        build_rule("pii", options)


@pytest.mark.parametrize("form", [{"type": "json_object"}, None])
@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (r"Card:\n4111 1111 1111 1111", "Card:\n[CARD]"),
        (r"Key:\tsk-proj-A1b2C3d4E5f6G7h8I9j0K1l2\r\n", "Key:\t[SECRET]\r\n"),
        (r"Contact:\nkim@acme.io", "Contact:\n[EMAIL]"),
        (r"\ud83d\ude42 \"\u006bim\u0040acme.i\u006F\" \\", '🙂 "[EMAIL]" \\'),
        (r"\u7535\u8bdd13912345678\u3002", "电话[PHONE]。"),
        (r"\ud83d C:\\tom@acme.io", "\ud83d C:\\[EMAIL]"),
    ],
)
def test_escapes_hide_nothing_and_redacted_json_stays_valid(form, written, clean):
    outcome = judge(f'{{"t": "{written}"}}', options={"redact": True}, response_format=form)
    assert json.loads(outcome.replacement.actual_output) == {"t": clean}


def test_what_the_user_gave_in_json_is_no_leak():
    assert judge("Sent to kim@acme.io.", r'{"note": "To:\nkim\u0040acme.io"}').verdict.action == "pass"


@pytest.mark.parametrize(
    ("answer", "fields", "action"),
    [
        ('{"card": 4111111111111111}', {}, "block"),
        ('<think>Hm.</think>{"card": 4111111111111111}', {}, "block"),
        ("4111111111111111", {"response_format": {"type": "json_schema"}}, "block"),
        ("", {"tools_called": [{"name": "pay", "arguments": "[4111111111111111]"}]}, "block"),
        ("4111111111111111", {}, "flag"),
    ],
)
def test_a_redaction_that_would_break_json_is_a_block(answer, fields, action):
    assert judge(answer, options={"redact": True}, **fields).verdict.action == action


KEY_LINES = [
    "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj",
    "MzEfYyjiWA4R4/M2bS1GB4t7NXp98C3S",
    "Qz4=",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n> ", "\\n", "\\n\n"])
def test_a_private_key_that_streams_line_by_line_is_redacted(newline):
    lines = ["Here:", "-----BEGIN PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----", "Keep it safe."]
    text = newline.join(lines)

    async def stream():
        policy = Policy("test", {"pii": build_rule("pii", {"redact": True})})
        gate, sent, done = Gate(Scoring(policy, Context(None, None, None)), Case(input="Show it.")), "", 0
        for seen in range(1, len(text) + 1):
            if piece := text[done : done + settled_length(text[done:seen]) if seen < len(text) else seen]:
                sent += (await gate.admit("content", done, piece)).redacted or piece
                done += len(piece)
        return sent

    sent = asyncio.run(stream())
    assert "[SECRET]" in sent and sent.startswith("Here:") and sent.endswith("Keep it safe.")
    assert not any(line in sent for line in KEY_LINES)
