import pytest


@pytest.mark.parametrize(
    ("turns", "start"),
    [
        (["Where is my order?"], "This answer"),
        (["我的订单在哪里？"], "根据"),
        (["Wo ist meine Bestellung, und wann kommt sie an?", "OK"], "Diese Antwort"),
        (["Gdzie jest moje zamówienie i kiedy przyjdzie?"], "This answer"),
    ],
)
def test_the_block_message_is_in_the_conversations_language(serve, upstream, turns, start):
    upstream.script("BAD.")
    server = serve(checks={"word": {"type": "tests.support.checks:Word"}})
    reply = server.chat([{"role": "user", "content": turn} for turn in turns])
    assert reply.json()["choices"][0]["message"]["content"].startswith(start)
