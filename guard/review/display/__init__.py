"""The look that the console and the reports share, and their way of showing a verdict.

A report's template extends `standalone.html`, which holds the stylesheet and so needs no other file. It imports the
macros of `verdict.html`, and hands them an `AnswerView`.
"""

from pathlib import Path

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, StrictUndefined

from guard.review.display.view import AnswerView
from guard.review.outcomes import outcome

__all__ = ["STATIC", "AnswerView", "environment"]

STATIC = Path(__file__).with_name("static")


def environment(package: str, folder: str = "templates") -> Environment:
    """The templates in a package's folder, and the shared ones. They escape all text."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package, folder), PackageLoader(__name__), FileSystemLoader(STATIC)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["outcome"] = outcome
    return templates
