"""The package's imports, against what pyproject.toml declares."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
LOADED_BY_NAME = {"psycopg"}
"""SQLAlchemy loads the driver that the store's URL names."""


def names(requirements):
    return {re.match(r"[\w-]+", one)[0].lower().replace("_", "-") for one in requirements}


def imports():
    for path in (ROOT / "guard").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (module + alias.name for alias in node.names)


def test_what_is_imported_is_declared_and_what_is_declared_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = names(project["dependencies"])
    extras = (listed for name, listed in project["optional-dependencies"].items() if name not in ("dev", "train"))
    declared, providers = required.union(*map(names, extras)), packages_distributions()
    outside = {name.partition(".")[0] for name in imports()} - sys.stdlib_module_names - {"guard"}
    sources = {module: names(providers.get(module, [module])) for module in outside}
    assert [module for module, packages in sources.items() if not packages & declared] == []
    assert required.difference(*sources.values()) == LOADED_BY_NAME
