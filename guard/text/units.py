"""Units and currencies by name. Their full names in each language come from Unicode's CLDR, through Babel."""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

LOCALES = ("en", "en_GB", "zh", "zh_Hant", "ja", "ko", "es", "fr", "de", "pt", "it", "ru")

# Each unit is its size, its CLDR name (or "-"), and the symbols and everyday names that CLDR's full names leave out.
_UNITS = {
    "percent": """1/100 percent % pct per_cent percentage_points por_ciento pour_cent per_cento 个百分点 퍼센트;
        1/1000 - ‰""",
    "length": """1e-9 nanometer nm; 1e-6 micrometer μm microns; .001 millimeter mm мм ミリ; .01 centimeter cm см センチ;
        1 meter m м; 1000 kilometer km kms км 千米 キロ; .0254 inch in " ″; .3048 foot ft ' ′; .9144 yard yd;
        1609.344 mile mi; 9460730472580800 light-year light-year light-years""",
    "mass": """1e-6 microgram mcg μg ug мкг; .001 milligram mg мг; 1 gram g г; 500 - 斤; 28.349523125 ounce oz;
        1000 kilogram kg kgs kilo kilos кг 公斤 千克 キロ; 453.59237 pound lb lbs;
        1e6 tonne tonne tonnes ton tons 吨 トン 톤; 907184.74 - ton tons""",
    "volume": """1 milliliter ml cc cm³ cm3 мл; 10 centiliter cl; 100 deciliter dl; 1000 liter l л;
        1e6 cubic-meter m³ m3;
        4.92892159375 teaspoon tsp tl 小勺; 14.78676478125 tablespoon tbsp 大勺; 29.5735295625 fluid-ounce fl_oz fl._oz;
        236.5882365 cup カップ; 473.176473 pint; 946.352946 quart qt; 3785.411784 gallon gal 加仑 gallon gallons""",
    "area": """1e-4 square-centimeter cm² cm2 cm^2; 1 square-meter m² m2 m^2 sq_m 平米; 1e4 hectare ha;
        1e6 square-kilometer km² km2 km^2 sq_km 平方千米; .09290304 square-foot ft² sq_ft; 4046.8564224 acre;
        2589988.110336 square-mile mi² sq_mi""",
    "duration": """1e-9 nanosecond ns; 1e-6 microsecond μs; .001 millisecond ms; 1 second s sec secs 秒 сек;
        60 minute min mins 分 мин; 3600 hour h hr hrs std 个小时 個小時 个钟头 ч;
        86400 day 日間 business_day business_days working_day working_days calendar_days 个工作日 werktage werktagen;
        604800 week wk 星期 个星期; 2629800 month 个月 ヶ月 か月 カ月 ヵ月 달;
        31557600 year yr yrs 年間 岁 歳; 315576000 decade; 3155760000 - centuries""",
    "temperature": """1 celsius °c ℃ c celsius degrees_c ° degree degrees 度 도 grad grados degrés graus gradi градусов;
        5/9 fahrenheit °f ℉ f fahrenheit degrees_f ° degree degrees; 1 kelvin k""",
    "speed": """1 kilometer-per-hour km/h kph kmh км/ч 公里/小时 千米/小时 公里每小时;
        3.6 meter-per-second m/s 米/秒 米每秒;
        3600 - km/s kilometers_per_second kilometres_per_second 公里/秒 千米/秒 公里每秒; 1.609344 mile-per-hour mph;
        1.852 - knots""",
    "data": """1/8 bit; 1 byte; 1024 kilobyte kb kib кб; 1048576 megabyte mb mib мб; 1073741824 gigabyte gb gib гб;
        1099511627776 terabyte tb tib тб""",
    "energy": """1 joule j; 1000 kilojoule kj; 4184 kilocalorie kcal calorie calories 大卡 卡路里;
        3.6e6 kilowatt-hour kwh 千瓦时""",
    "power": "1 watt w 瓦; 1000 kilowatt kw; 1e6 megawatt mw; 1e9 gigawatt gw; 745.7 horsepower hp",
    "frequency": "1 hertz hz; 1000 kilohertz khz; 1e6 megahertz mhz; 1e9 gigahertz ghz",
    "pressure": "1 pascal pa; 100 hectopascal hpa; 1000 kilopascal kpa; 101325 atmosphere atm; 6894.757 - psi",
    "blood pressure": "1 - mmhg mm_hg 毫米汞柱",
    "dose by weight": ".001 - mcg/kg μg/kg; 1 - mg/kg 毫克/公斤 毫克/千克; 1000 - g/kg",
    "concentration": ".001 - ng/ml μg/l; 1 - mg/l μg/ml mcg/ml; 10 - mg/dl; 1000 - g/l mg/ml; 1e4 - g/dl",
    "molarity": ".001 - μmol/l; 1 - mmol/l; 1000 - mol/l",
    "potency": "1 - iu international_units 国际单位",
    "data rate": "1 - kbps kbit/s; 1e3 - mbps mbit/s; 8e3 - mb/s; 1e6 - gbps gbit/s; 8e6 - gb/s",
}
_ZEROS = {"celsius": Fraction("273.15"), "fahrenheit": Fraction("459.67") * 5 / 9}
_DOLLAR = "$ dollar dollars dólar dólares dollaro dollari доллар доллара долларов ドル 달러"
# After the semicolon are the names of a hundredth.
_CURRENCIES = {
    "usd": f"{_DOLLAR} us$ us_dollars u.s._dollars us-dollar bucks 美元 美金; ¢ cent cents 美分",
    "cad": f"{_DOLLAR} c$ ca$ canadian_dollars 加元;",
    "aud": f"{_DOLLAR} a$ au$ australian_dollars 澳元;",
    "hkd": f"{_DOLLAR} hk$ 港元 港币;",
    "mxn": "$ mx$ peso pesos;",
    "eur": "€ euro euros евро 欧元 歐元 ユーロ 유로; cent cents centimes céntimos centesimi",
    "gbp": "£ pound pounds pounds_sterling pfund libras livres sterline фунтов 英镑 ポンド 파운드; pence",
    "cny": "¥ rmb yuan 元 块 块钱 人民币 元人民币 人民元 위안;",
    "jpy": "¥ yen 円 日元 엔;",
    "krw": "₩ won 원 韩元 ウォン;",
    "brl": "r$ real reais; centavos",
    "inr": "₹ rs rupee rupees 卢比;",
    "rub": "₽ ruble rubles roubles руб рубль рубля рублей 卢布;",
    "chf": "francs swiss_francs franken;",
}


class Unit(NamedTuple):
    kind: str
    size: Fraction
    zero: Fraction = Fraction(0)
    """Where a temperature scale begins, in kelvins."""
    currency: str = ""

    def convert(self, amount: Fraction, to: "Unit") -> Fraction:
        return amount if self == to else (amount * self.size + self.zero - to.zero) / to.size


@cache
def unit_names(locales: tuple[str, ...] = LOCALES) -> dict[str, tuple[Unit, ...]]:
    """Each name in lower case, and the units that it may mean, likeliest first: a pound is a mass or money."""
    named: list[tuple[str, Unit]] = []
    for kind, rows in _UNITS.items():
        for size, cldr, *names in map(str.split, rows.split(";")):
            unit = Unit(kind, Fraction(size), _ZEROS.get(cldr, Fraction(0)))
            named += [(name, unit) for name in (*names, *(_full_names(cldr, locales) if cldr != "-" else ()))]
    for code, row in _CURRENCIES.items():
        for spellings, worth in zip(f"{code} {row}".split(";"), (Fraction(1), Fraction(1, 100)), strict=True):
            named += [(name, Unit("money", worth, currency=code)) for name in spellings.split()]
    table: dict[str, tuple[Unit, ...]] = {}
    for spelling, unit in named:
        if unit not in (known := table.get(name := spelling.replace("_", " "), ())):
            table[name] = (*known, unit)
    return table


def _full_names(unit: str, locales: tuple[str, ...]) -> list[str]:
    from babel.units import format_unit

    names = []
    for locale in locales:
        for count in ("1", "2", "5"):
            before, _, name = format_unit(int(count), unit, "long", locale=locale).lower().partition(count)
            if not before and (name := " ".join(name.split())):
                # German adds a dative ending, as in "vor 5 Jahren".
                names += [name, f"{name}n"] if locale == "de" and name.endswith(("e", "er")) else [name]
    return names
