import asyncio

import pytest

from guard.doctor import Traffic, examine


@pytest.mark.parametrize(
    ("sampling", "prompt_tokens", "line"),
    [
        ("cached", 4000, "the cost of 12,640 extra tokens, 3.0 times the answer's own.\n"),
        (None, 4000, "That takes `upstream.sampling: cached`."),
        ("cached", 500, "Caching saves nothing at this size"),
    ],
)
def test_the_cost_is_given_with_caching(upstream, capsys, sampling, prompt_tokens, line):
    config = {"upstream": {"provider": "openai", "sampling": sampling}}
    assert asyncio.run(examine(config, upstream.url, Traffic(1, prompt_tokens, 200))) == 0
    assert line in capsys.readouterr().out


def test_input_checks_and_a_retry_are_in_the_cost(upstream, capsys):
    policy = {"checks": ["pii"], "input_checks": ["harm"], "on_flag": {"retry_with": "default"}}
    assert asyncio.run(examine({"policies": {"default": policy}}, upstream.url, Traffic(1, 500, 200))) == 0
    said = capsys.readouterr().out
    assert "up to 1 extra calls (1 judge)" in said
    assert "Each flagged answer: one more from the judge default" in said
