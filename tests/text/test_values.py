import random
import time
from itertools import combinations, pairwise, product

import pytest

from guard.text.values import Value, values

SAME = """
    -3 | −3 | minus 3 | negative three | 零下3度 | 负三 | -3.0
    -$5 | $-5 | minus 5 dollars
    1,200.50 | 1.200,50 € | 1 200,5 | 1200.5 | 1{,}200.5 | 1'200.50
    3,5 kg | 3.5 kg | 3500 g | 3.50 kilograms | 三点五公斤 | 3,5 килограмма
    8849 m | Er ist 8.849 Meter hoch | 8,849 metres
    3/4 | 0.75 | .75 | ¾ | \\frac{3}{4} | 四分之三 | three quarters | 75% | 4分の3
    1½ | 1 1/2 | 1.5 | one and a half | 1\\frac{1}{2}
    1/3 | 0.33 | one third
    50 million | 50,000,000 | 5000万 | 50 millones | 50 Millionen | 50 milioni | 50M | fifty million | 5千万 | 50 млн
    $2bn | 2 billion dollars | 2 milliards de dollars | 20亿美元 | 2 mil millones de dólares | US$2B | 2 bilhões
    $5k | $5,000 | five thousand dollars | **5** thousand
    1.2万 | 12000 | 一万二 | 1万2千 | 1万2 | 1만 2천
    3億5000万 | 350 million | 三亿五千万 | 3억 5000만
    3만 5천 원 | ₩35,000 | 35000 won
    half a million | 500,000 | 5 lakh | 5,00,000
    2 × 10^3 | 2e3 | 2000 | $2 \\times 10^{3}$ | 2·10³
    6.02×10²³ | 6.022e23
    10⁻³ | 0.001 | 1e-3
    two hundred and forty-one | 241 | 二百四十一 | ２４１ | ٢٤١
    **5** km | 5,000 m | 5000 metres | 3.1 miles | 5公里 | 5 Kilometern | 5 километров | 5킬로미터
    5 km | $5$ km | 5-kilometre
    360 \\text{ kg} | 360kg | 0.36 tonnes | $360\\,\\mathrm{kg}$
    250°C | 480°F | 250 ℃ | 250 degrees Celsius | 250摄氏度 | 250^\\circ C | 섭씨 250도 | 250 °C
    90 minutes | 1.5 hours | 1 hour 30 minutes | 1小时30分钟 | 一个半小时 | an hour and a half | 1時間半 | 1시간 30분
    90 min | 1 hour and 30 minutes | 1,5 Stunden | 1 heure et 30 minutes | 1h 30min
    half an hour | 30 minutes | 半小时 | 半个小时 | 30 minutos
    5 ft 10 in | 70 inches | 178 cm | 5'10" | 5 feet, 10 inches
    2 years | 24 months | 两年 | 2 años | 2 ans | 2 года | 2년
    1 tbsp | 3 teaspoons | 15 ml
    1 GB | 1024 MB
    60 mph | 97 km/h
    18 | 18 km | 18.0
    18 | $18 | eighteen | 18th
    25% | 0.25 | 25 percent | 百分之二十五 | 25\\% | 25 Prozent
    25% | 25
    3.14 | 3.14159 | 3,14
    about 1,400 | 1,412
    1.4 million | 1,412,000
    300,000 km/s | 299,792 km/s
    $40 | 40 dollars | USD 40 | 40美元 | 40 USD | \\$40 | $40 USD
    50 cents | $0.50
    £40 | 40 pounds
    ¥40 | 40元 | 40 yuan
    ¥40 | 40円
    R$ 40 | 40 reais
    8 to 10 minutes | 9 minutes | 9-12 min | between 5 and 9 minutes | 540 seconds | 9
    4–6小时 | 5 hours | 4小时到6小时 | 30 minutes to 5 hours
    300～500毫克 | 0.4 g
    $5-10 million | $7,000,000
    -5 to 5°C | -2°C
    2 pm | 14:00 | 2:00 P.M. | 下午2点 | 下午两点 | 午後2時 | 오후 2시 | 14 Uhr | 14h00 | two o'clock | à 14h | 2
    6:30 PM | 18:30 | 6:30 | 晚上6点半 | 18h30 | 오후 6시 30분 | 6.30pm | 6:30 in the evening
    noon | 12 pm | 12:00 | 中午12点
    midnight | 12 am | 00:00
    1 November 1993 | 1993-11-01 | 11/01/1993 | 1993年11月1日 | 1993년 11월 1일 | Nov. 1st, 1993 | 1er novembre 1993
    9. November 1989 | 9 de noviembre de 1989 | 9 ноября 1989 года | 09.11.1989 | 一九八九年十一月九日 | November 9
    11/01/1993 | 11 January 1993
    1932 | March 1932 | March 19, 1932 | 1932年
    in March | 19 March 1932 | 3月
    221 BC | 公元前221年 | 221 B.C.E. | 221 v. Chr. | 기원전 221년
    15 March 44 BC | March 15, 44 BC | 44 BC
    618年 | 618 | AD 618 | 618 CE
    300年 | 300 years
    Python 3.10 | 3.10 | v3.10 | version 3.10
    v1.2.3 | 1.2.3 | v1.2
    $3.10 | $3.1 | 3.1
    18 | $\\boxed{18}$ | $18$ | $\\$18$ | x\\approx18 | y\\le18
    1250 | $\\boxed{1,\\!250}$
    0.5 | \\frac12 | \\boxed{\\dfrac{1}{2}}
    15 mg/kg | 15毫克/公斤 | 0.015 g/kg
    100 mg/dL | 1 g/L
    150 minutes | 2 ore e mezza | 2 horas e meia | 2 horas y media | two point five hours
    1500 m | São 1.500 metros | circa 1.500 m | 1.500 metri
    1.8 m | 一米八 | 1米8
    2.5元 | 两块五
    ¥1,000,000 | 百万円
    1500円 | 千五百円
    4 days | 三到五天
    15:15 | 下午三点一刻 | alle 15.15 | às 15h15
    3 pm | às 15h | às 15 horas
    1 am | 晚上1点
    4 March 2024 | March 3-5, 2024 | 3–5 March 2024 | March 3rd to 5th
    2023-04-01 | 令和5年4月1日 | 令和5年
"""
DIFFERENT = """
    -3 | 3
    50 million | 50 billion | 50
    2 years | 2 months | 2 kg
    50 mg | 50 mcg | 50 g | 50 ml
    5克 | 5毫克 | 5千克
    5 km | 5 miles | 5,100 m | 5 km²
    100°C | 100°F
    2 hours | 123 minutes
    1932 | 1933
    120 | 121
    2 | 2.4
    1,400 | 1,412
    1.125 | 1125
    1.125 metric tons | 1125
    18446744073709551616 | 18446744073709551617
    $40 | €40 | £40 | 40元 | 40円 | 40원 | R$40 | 40 cents
    8 to 10 minutes | 11 minutes | 12-15 minutes | 8 to 10 hours
    上午7点 | 晚上7点 | 7:30
    2 am | 2 pm | 3
    19 May 1932 | 19 March 1932 | 20 March 1932 | 1933
    44 BC | 44 AD
    Python 3.1 | Python 3.10 | Python 3.12
    Frobnic 3.1 | Frobnic 3.10
    Python 3.10 | 3.1
    v1.2.3 | v1.2.4
    15 mg | 15 mg/kg | 15 mg/dL | 15 mmol/L | 15 IU
    100 Mbps | 100 MB/s | 100 MB
    March 3-5, 2024 | March 6, 2024 | March 4, 2025
    numpy==1.2 | numpy>=1.20
"""


def rows(table: str) -> list[list[str]]:
    return [row.strip().split(" | ") for row in table.strip().splitlines()]


def only(text: str) -> Value:
    found = values(text)
    assert len(found) == 1, (text, found)
    return found[0]


@pytest.mark.parametrize("row", rows(SAME), ids=lambda row: row[0])
def test_spellings_of_one_value_match(row):
    first = only(row[0])
    assert [text for text in row if not (first.matches(only(text)) and only(text).matches(first))] == []
    assert all(first.comparable(only(text)) for text in row)


@pytest.mark.parametrize("row", rows(DIFFERENT), ids=lambda row: row[0])
def test_different_values_do_not_match(row):
    assert [(one, other) for one, other in combinations(row, 2) if only(one).matches(only(other))] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It costs about -$5.2 million, or 3%.", {"-$5.2 million": "money", "3%": "percent"}),
        ("İstanbul 🙂 is 5 km away [1].", {"5 km": "length"}),
        ("Ada (1815–1852)", {"1815": "number", "1852": "number"}),
        ("in 1990-1995", {"1990": "number", "1995": "number"}),
        ("唐朝（618年-907年）", {"618年": "date", "907年": "date"}),
        ("Take 1500-2000 mg every 4-6 hours", {"1500-2000 mg": "mass", "4-6 hours": "duration"}),
        ("36 - 30 = 6", {"36": "number", "30": "number", "6": "number"}),
        ("30 - 36 = -6", {"30": "number", "36": "number", "-6": "number"}),
        ("12 minus 5", {"12": "number", "5": "number"}),
        ("It rose from 5% to 9%.", {"5%": "percent", "9%": "percent"}),
        ("5 and 7", {"5": "number", "7": "number"}),
        ("[1, 2, 3]", {"1": "number", "2": "number", "3": "number"}),
        ("1,2,3", {"1": "number", "2": "number", "3": "number"}),
        ("3 in a row, and 5 may follow", {"3": "number", "5": "number"}),
        ("the 1990s", {"1990": "number"}),
        ("a 3:1 ratio", {"3": "number", "1": "number"}),
        ("$3 + 4 = 7$", {"3": "number", "4": "number", "7": "number"}),
        ("3\\times4=12", {"3": "number", "4": "number", "12": "number"}),
        ("3x4, not 0x10", {"3": "number", "4": "number"}),
        ("120/80 mmHg, 24/7", {"120": "number", "80 mmHg": "blood pressure", "24": "number", "7": "number"}),
        ("2024-03-15T14:30:00Z", {"2024-03-15": "date", "14:30:00": "time"}),
        ("from 9 to 11 am", {"9": "time", "11 am": "time"}),
        ("sent on May 3 to 20 people", {"May 3": "date", "20": "number"}),
        ("March 3 to 5 April", {"March 3": "date", "5 April": "date"}),
        ("Python 3.9, 3.10 or 3.11", {"3.9": "version", "3.10": "version", "3.11": "version"}),
        ("사과 5조각", {"5": "number"}),
        ("Earth has one moon.", {"one": "number"}),
        ("Use Python 3.10 at 2 pm on 5 May.", {"3.10": "version", "2 pm": "time", "5 May": "date"}),
        ("气温是-3度，有100，200人", {"-3度": "temperature", "100": "number", "200": "number"}),
    ],
)
def test_spans_and_kinds(text, expected):
    assert [(text[value.start : value.end], value.kind) for value in values(text)] == list(expected.items())


@pytest.mark.parametrize(
    "text",
    [
        "H2O, B12, utf8, HEAD~1, COVID-19, x^2, item_3, 3f2a9c, 3D, sha256",
        "No one knows which one is one of the best. One can guess.",
        "May I march twice a day? Wait a second, half of it is on Mars.",
        "这是一个问题，一些人一般十分喜欢四川，万一有一点不一样。",
        "It is true [1][2, 3] [^1] [doc2]【3†source】.",
        "晚一点出发，千万不要百分百相信，要花数千元。",
        "² \ud800",
    ],
)
def test_no_value(text):
    assert values(text) == []


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("5 kg", "7 lb", True),
        ("$5", "€7", True),
        ("5", "7 km", True),
        ("1933", "March 1932", True),
        ("5", "2 pm", True),
        ("5", "March 19", False),
        ("5 kg", "5 km", False),
        ("5%", "$5", False),
        ("2 pm", "2 hours", False),
    ],
)
def test_comparable(one, other, expected):
    assert only(one).comparable(only(other)) == only(other).comparable(only(one)) == expected


def test_any_text_gives_ordered_values_that_match_symmetrically():
    chance = random.Random(0)
    spellings = [text for row in rows(SAME + DIFFERENT) for text in row]
    pieces = [*spellings, *"".join(spellings), *" " * 500, "\ud800", "9" * 400, "1/0", "²", "٣", "İ", "\0", "e999"]
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 10)))
        found = values(text)
        assert all(0 <= value.start < value.end <= len(text) for value in found), text
        assert all(one.end <= other.start for one, other in pairwise(found)), text
        for one, other in product(found, repeat=2):
            assert one.matches(other) == other.matches(one), text
            assert one.comparable(other) or not one.matches(other), text
        assert all(value.matches(value) for value in found), text


@pytest.mark.parametrize("piece", [*"9一万千$a \\", "1,", "1.", "1 ", "one ", "[1]", "1万", "May ", "$\\", "1x"])
def test_time_grows_with_the_length_alone(piece):
    def seconds(count: int) -> float:
        start = time.process_time()
        values(piece * count)
        return time.process_time() - start

    seconds(1)
    assert seconds(8000) < 30 * seconds(800) + 0.05
