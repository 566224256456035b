import os
import shutil

import pytest


def missing(what):
    """A developer may lack a program. CI may not, or a missing install step would pass unnoticed."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(name):
    return shutil.which(name) or missing(name)
