import pytest

from guard.text.words import Facts, grams, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,200.50", {"1200.5"}),
        ("two hundred and forty-one", {"241"}),
        ("2.5 million", {"2500000"}),
        ("3/4 or 1½", {"0.75", "1.5"}),
        ("minus 4 in 1990-1995", {"-4", "1990", "1995"}),
        ("H2O", set()),
        ("１２个", {"12"}),
        ("三千五", {"3500"}),
        ("1.2万", {"12000"}),
        ("二〇〇八年", {"2008"}),
        ("百分之二十五", {"25"}),
        ("四川一般十分热", set()),
    ],
)
def test_numbers(text, expected):
    assert Facts.of(text).numbers == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("March 5th, 2024", "2024-03-05"),
        ("5 Mar 2024", "3/5/2024"),
        ("The colours of the theatre", "color theater"),
        ("Gödel in the U.S.A.", "godel USA"),
    ],
)
def test_spellings_of_one_fact_have_the_same_terms(one, other):
    assert sorted(terms(one)) == sorted(terms(other))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("It isn’t open", True), ("并非如此", True), ("not only big", False), ("No. 5", False), ("不仅大", False)],
)
def test_negation(text, expected):
    assert Facts.of(text).negated == expected


def test_no_word_is_stemmed_to_a_negation():
    assert "not" not in terms("She noted the notes")


def test_grams_tell_apart_names_that_share_a_character():
    assert grams("北京 bridges") == ["北京", *terms("bridges")]
    assert not set(grams("北京")) & set(grams("南京"))
