import pytest

from guard.text.citations import without_citations


@pytest.mark.parametrize(
    "mark",
    [
        "[1]",
        "[2, 3]",
        "[1][2]",
        "[1-3]",
        "[^1]",
        "[^note]",
        "[doc2]",
        "[Source 4]",
        "【3†source】",
        "【4:0†a.pdf】",
        "【2】",
        "(Passage 2)",
        "[ID:7]",
        "[Data: Entities (5, 8); Reports (3)]",
        "[0123456789abcdef01234567](CITE)",
        "<sup>1, 2</sup>",
    ],
)
@pytest.mark.parametrize(
    "text",
    ["It opened in 1932 {}.", "It is in Sydney{}, they say.", "Open.{} Shut.", "它在悉尼{}。", "It has vitamin C{}."],
)
def test_a_mark_becomes_as_many_spaces(text, mark):
    assert without_citations(text.format(mark)) == text.format(" " * len(mark))


@pytest.mark.parametrize(
    "text",
    [
        "Take a[1] first.",
        "Read my_items[2] and grid[i][3].",
        "Use `names[1]` here.",
        "Set names[1] = 5.",
        "Read names[0].",
        "[1, 2, 3]",
        "**[1, 2, 3]**.",
        "x = [1, 2]",
        "It returns [1, 2, 3].",
        "Try [[1, 2], [3, 4]] next.",
        "In [1932] it opened.",
        "【注意】小心",
    ],
)
def test_what_cites_nothing_stays(text):
    assert without_citations(text) == text
