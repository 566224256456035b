import pytest

from guard.text.language import language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "42",
        "Paris",
        "Gabriel García Márquez",
        "Leonardo da Vinci",
        "Zhang et al.",
        "* Risotto alla milanese",
        "It has a certain je ne sais quoi.",
        "def foo(bar): return baz(qux) + quux",
        "sudo apt install nginx certbot",
        "α + β = γ, so sin(θ) ≈ θ",
        "The Russian name of the city is Москва, and it lies on a river.",
        "The character for cat is 猫, which you will see on signs.",
        r"No idea ¯\_(ツ)_/¯",
    ],
)
def test_code_maths_names_and_borrowed_words_are_english(text):
    assert language(text) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("是", "zh"),
        ("大桥于1932年通车。", "zh"),
        ("請用 Python 的 asyncio.gather 同時執行 tasks。", "zh"),
        ("La capitale de la France est Paris.", "fr"),
        ("TU ES UN IDIOT ET JE TE DÉTESTE.", "fr"),
        ("Eres un idiota.", "es"),
        ("Die Brücke wurde 1932 eröffnet.", "de"),
        ("Amsterdam is de hoofdstad van Nederland.", "nl"),
        ("Столица Франции — Париж.", "ru"),
        ("Ты идиот", "ru"),
        ("東京は日本の首都です。", "ja"),
        ("안녕하세요", "ko"),
        ("भारत की राजधानी नई दिल्ली है।", "hi"),
    ],
)
def test_real_sentences_are_named(text, code):
    assert language(text) == code
