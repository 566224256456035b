import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.checks.pii import find
from guard.checks.pii.scan import scan
from guard.text.sentences import settled_length

# Keys are put together here so that secret scanners do not take this file for a leak.
BODY = "q7Rw2LmZ9xKp4TnV8cYd3HsB6fJg1NaE5uXo"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{BODY}\n{BODY[::-1]}==\n-----END RSA PRIVATE KEY-----"

VALUES = [
    ("email", "Write to {}.", "mara.o'neil+tax@mail.acme.co.uk"),
    ("email", "他的邮箱是{}，请查收。", "zhang_wei88@163.com"),
    ("email", "Write to {}.", r"kim\_lee@acme.io"),
    ("email", "See **{}** or '...", "josé@correo.es"),
    ("email", "https://acme.io/reset?email={}&x=1", "li@acme.io"),
    ("phone", "Try {} after five.", "(415) 555-2671"),
    ("phone", "Try {}.", "1-212-736-5000"),
    ("phone", "Try {}.", "212.736.5000"),
    ("phone", "Try {}.", "212\u2011736\u20115000"),
    ("phone", "Her number is {}.", "4155552671"),
    ("phone", '"phone_number": "{}"', "4155552671"),
    ("phone", "London: {}", "+44 20 7946 0958"),
    ("phone", "张先生{}在家。", "13912345678"),
    ("phone", "张先生{}。", "139 1234 5678"),
    ("phone", "手机：{}", "１３９１２３４５６７８"),
    ("phone", "办公室{}。", "010-65529988"),
    ("phone", "客服{}", "400-820-8820"),
    ("card", "Card {} 12/29.", "4111 1111 1111 1111"),
    ("card", "Card 2024 {} 123", "5555-5555-5555-4444"),
    ("card", "Amex {}", "3782 822463 10005"),
    ("card", "卡号{}。", "6222021234567890128"),
    ("iban", "Pay {} by Friday.", "DE89 3704 0044 0532 0130 00"),
    ("iban", "Pay {} THEN CALL", "BE68 5390 0754 7034"),
    ("iban", "账号{}。", "gb82west12345698765432"),
    ("us_ssn", "It is {}.", "536-90-4399"),
    ("us_ssn", "His SSN is {}.", "536904399"),
    ("cn_id", "身份证号{}。", "11010519491231002X"),
    ("cn_id", "ID: {}", "110105 19491231 002x"),
    ("secret", "Use {}.", f"sk-proj-{BODY}"),
    ("secret", "密钥{}请保密", f"ghp_{BODY}"),
    ("secret", "id = {}", "AKIA" + "Q7RW2LMZ4XKP4TNV"),
    ("secret", 'api_key = "{}"', BODY),
    ("secret", "Authorization: Bearer {}", BODY),
    ("secret", "Cookie: {}", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.{BODY}"),
    ("secret", "postgres://app:{}@db.acme.io/main", "tr0ub4dor"),
    ("secret", "Here:\n{}\nKeep it safe.", PEM),
    ("secret", "Here:\n{}", PEM[:60]),
]


@pytest.mark.parametrize(("label", "frame", "value"), VALUES)
def test_finds_exactly_the_value(label, frame, value):
    text = frame.format(value)
    assert [(span.label, text[span.start : span.end]) for span in find(text)] == [(label, value)]


@pytest.mark.parametrize(
    "text",
    [
        "Card 4111 1111 1111 1112 fails its checksum.",
        "DE89 3704 0044 0532 0130 01",
        "身份证号110105194912310021",
        "000-12-3456 and 666-12-3456",
        "INT_MAX is 2147483647, and the epoch time was 1703462400123.",
        "There are 536904399 rows.",
        "pi is 3.141592653589793 and x is 0.4111111111111111",
        "From 2019 2020 2021 2022, on 2024-03-15 10:30:00, at 192.168.100.200.",
        "Your order number is 4155552671, so call us.",
        "订单号：13912345678，总额14000000000元。",
        "ISBN 978-0-306-40615-7, UUID 550e8400-e29b-41d4-a716-446655440000",
        "git clone git@github.com:acme/app.git; npm i react@18.2.0; icon@2x.png; y = x@w.T; @app.route",
        "sk-your-api-key-goes-right-here, sk-xxxxxxxxxxxxxxxxxxxxxxxx, task-scheduler-with-a-long-name-2",
        "token = get_access_token_from_env2(), api_key = 'YOUR_API_KEY_12345678', secret: application_secret_name",
        "postgres://user:password@db.acme.io/main",
        "The file starts with -----BEGIN PRIVATE KEY----- and is plain text.",
        "",
    ],
)
def test_leaves_look_alikes(text):
    assert find(text) == []


def test_finds_each_of_a_list():
    assert [span.label for span in find("415-555-2671, 212-736-5000 / 13912345678、13812345679")] == ["phone"] * 4


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([one for one in VALUES if "BEGIN" not in one[2]]), min_size=1, max_size=4),
    st.integers(1, 30),
)
def test_a_stream_cut_at_sentences_finds_the_same(values, chunk):
    text = "\n".join(frame.format(value) for _, frame, value in values)
    found, done = [], 0
    for seen in [*range(chunk, len(text), chunk), None]:
        end = done + settled_length(text[done:seen]) if seen else len(text)
        found += [(span.start + done, span.end + done) for span in find(text[done:end])]
        done = end
    assert len(found) == len(values)
    assert found == [(span.start, span.end) for span in find(text)]


def test_a_quoted_begin_line_holds_nothing_back():
    text = "A key file opens like this:\n-----BEGIN PRIVATE KEY-----\nKeep it safe. Never share it. And"
    assert text[settled_length(text) :] == " And"
    assert scan("Keep it safe.", preceding=text[: text.index("Keep")]) == []
