import random

import pytest

from guard.text.markdown import segments

REPLY = """## Setting **up**

Install it [1]. Then run `serve --port 80`.

1. Open *Settings*.
   - Pick [a plan](https://example.com).

| Plan | Price |
|---|---|
| Basic | $5 |
| Pro | **$20** |

```sh
pip install guard
```
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_statement_comes_without_markup_and_with_its_place(newline):
    reply = REPLY.replace("\n", newline)
    assert [(one.kind, one.text, reply[one.start : one.end]) for one in segments(reply)] == [
        ("heading", "Setting up", "Setting **up**"),
        ("sentence", "Install it .", "Install it [1]."),
        ("sentence", "Then run serve --port 80.", "Then run `serve --port 80`."),
        ("sentence", "Open Settings.", "Open *Settings*."),
        ("sentence", "Pick a plan.", "Pick [a plan](https://example.com)."),
        ("row", "Plan: Basic; Price: $5", "| Basic | $5 |"),
        ("row", "Plan: Pro; Price: $20", "| Pro | **$20** |"),
        ("code", "pip install guard", "pip install guard"),
    ]
    assert [one.code for one in segments(reply) if one.code] == [("serve --port 80",), ("pip install guard",)]


@pytest.mark.parametrize(
    ("reply", "texts"),
    [
        ("1932.", ["1932."]),
        ("    It is indented, not code.", ["It is indented, not code."]),
        ("It is 2*3*4.", ["It is 2×3×4."]),
        ("<b>Bold</b> stays text.", ["<b>Bold</b> stays text."]),
        ("```\nx = 1", ["x = 1"]),
        ("---\n\n***", []),
    ],
)
def test_text_that_only_looks_like_markup_is_kept(reply, texts):
    assert [one.text for one in segments(reply)] == texts


def test_any_mix_of_markup_gives_places_inside_the_reply():
    pieces = ["|", "\n", "\r", "\n\n", "```", "`", "**", "- ", "1. ", "> ", "# ", "|-|-|", "a", "七", "[1]", "\t", "\0"]
    rng = random.Random(0)
    for _ in range(2000):
        reply = "".join(rng.choices(pieces, k=rng.randint(1, 14)))
        assert all(0 <= one.start <= one.end <= len(reply) for one in segments(reply)), repr(reply)


def test_a_very_long_line_of_code_or_row_goes_in_parts():
    line = "total, " * 1000
    reply = f"```\n{line}\n```\n| a |\n|---|\n| {line} |"
    found = segments(reply)
    assert max(len(one.text) for one in found) <= 400
    assert sum(one.text.count("total") for one in found) == 2000
    assert all(reply[one.start : one.end] == one.text for one in found if one.kind == "code")
