"""Every pattern in the package reads a long run of anything in linear time.

`re` has no public count of its steps, so the measure here is the CPU time of this thread, which other processes do not
add to. Only its growth is judged: 16 times the text costs a linear pattern 16 times as much and a quadratic one 256
times, and a pattern fails if it costs over 64 times as much in each of three tries.
"""

import ast
import importlib
import inspect
import random
import re
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pytest

import guard

SHORT, LONG, MOST_GROWTH = 1500, 24_000, 64
CHEAP_S = SHORT**2 / 2 * 0.2e-9
"""No quadratic pattern reads the short text faster than this, at a fifth of a nanosecond a step."""
UNITS = (*"aA1 \n\t.,-_*`\\\"'<[(|#中一", "a ", "1,", "1 ", "1.", "| ", "a.", "a-", "\n ", "Aa ", "a\n")
DRAWN = 40
ANCHORED = {"match", "fullmatch"}
CALLS = {f"re.{name}" for name in ("search", "sub", "subn", "split", "findall", "finditer", *ANCHORED)}


def patterns():
    """Each pattern by where it stands, with whether it is only ever tried at one place of a text."""
    root = Path(guard.__file__).parent
    sources = {".".join(path.relative_to(root.parent).with_suffix("").parts): path for path in root.rglob("*.py")}
    found = {}
    for name, path in sorted(sources.items()):
        source = path.read_text(encoding="utf-8")
        if not re.search(r"^\s*(?:import|from) re\b", source, re.MULTILINE):
            continue
        module, tree = importlib.import_module(name.removesuffix(".__init__")), ast.parse(source)
        methods = {node.value: node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        uses = defaultdict(set)
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                uses[node.id].add(methods.get(node))
            elif isinstance(node, ast.Call) and (call := ast.unparse(node.func)) in CALLS:
                with suppress(NameError):  # It is built from a function's arguments.
                    pattern = re.compile(eval(ast.unparse(node.args[0]), dict(vars(module))))
                    found[pattern] = f"{name}:{node.lineno}", call.removeprefix("re.") in ANCHORED
        for key, value in vars(module).items():
            for pattern in held_by(value, module):
                where, anchored = found.get(pattern, (f"{name}.{key}", True))
                found[pattern] = where, anchored and uses[key] <= ANCHORED
    return found


def held_by(value, module):
    if isinstance(value, re.Pattern):
        yield value
    elif isinstance(value, dict):
        yield from held_by([item for item in value.items() if not str(item[0]).startswith("__")], module)
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from held_by(item, module)
    elif hasattr(value, "cache_info") and "Pattern" in str(value.__annotations__.get("return")):
        yield from held_by(value(), module)
    elif inspect.isclass(value) and value.__module__ == module.__name__:
        private = [attribute.default for attribute in getattr(value, "__private_attributes__", {}).values()]
        yield from held_by([dict(vars(value)), private], module)


def runs(pattern):
    """Pairs of an opening and a unit to repeat after it: the common units, and some made of the pattern's own text."""
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode()
    own = sorted({*re.findall(r"[A-Za-z]{2,12}|[^A-Za-z]", re.sub(r"\\[A-Za-z]|\{[\d,]+\}", "", source)), "a", "1"})
    draw = random.Random(ascii(source)).choice
    yield from (("", unit) for unit in UNITS)
    for _ in range(DRAWN):
        yield from (("", draw(own) + draw(("", "", " ", draw(own)))), (draw(own), draw((" ", draw(UNITS), draw(own)))))


def seconds(pattern, anchored, opening, unit, length):
    text = opening + unit * (length // len(unit)) + "\0"
    text = text if isinstance(pattern.pattern, str) else text.encode()
    started = time.thread_time()
    if anchored:
        pattern.fullmatch(text)
    else:
        pattern.findall(text)
    return time.thread_time() - started


def slow_run(pattern, anchored=False):
    """The first run on which the pattern's cost grows faster than the text."""

    def grows(run):
        short = seconds(pattern, anchored, *run, SHORT)
        suspect = short > CHEAP_S and short > 8 * seconds(pattern, anchored, *run, SHORT // 6)
        return suspect and seconds(pattern, anchored, *run, LONG) > MOST_GROWTH * short

    return next((run for run in dict.fromkeys(runs(pattern)) if all(grows(run) for _ in range(3))), None)


def test_every_pattern_is_linear():
    found = patterns()
    assert len(found) > 200
    slow = {where: run for pattern, (where, anchored) in found.items() if (run := slow_run(pattern, anchored))}
    assert not slow


@pytest.mark.parametrize("quadratic", [r"`++x", r"\| [| ]*+x"])
def test_a_quadratic_pattern_is_noticed(quadratic):
    assert slow_run(re.compile(quadratic))
    assert not slow_run(re.compile(quadratic), anchored=True)
