"""The verdict store, the console and calibration. Names load on first use, so reading settings stays quick."""

import pkgutil
from typing import TYPE_CHECKING, Any

from guard.review.settings import StoreSettings

if TYPE_CHECKING:
    from guard.review.database import migrate
    from guard.review.store import Store
    from guard.review.web import routes

__all__ = ["Store", "StoreSettings", "migrate", "routes"]

_MODULES = {"Store": "store", "migrate": "database", "routes": "web"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return pkgutil.resolve_name(f"{__name__}.{_MODULES[name]}:{name}")
