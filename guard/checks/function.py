"""A user's own function as a check."""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any, Self

from pydantic import model_validator

from guard.core.case import Case
from guard.core.check import Check
from guard.core.finding import Finding
from guard.core.protocols import Context


class FunctionCheck(Check):
    """Calls `function(case, ctx, **options)`, which returns a `Finding` or a score. A plain `def` runs in a thread."""

    function: Callable[..., Any]
    options: dict[str, Any]

    @model_validator(mode="after")
    def _takes_the_options(self) -> Self:
        try:
            inspect.signature(self.function).bind(None, None, **self.options)
        except TypeError as error:
            raise ValueError(f"the function must take (case, ctx) and this entry's options: {error}") from None
        return self

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        if inspect.iscoroutinefunction(self.function):
            result = await self.function(case, ctx, **self.options)
        else:
            result = await asyncio.to_thread(self.function, case, ctx, **self.options)
        return result if isinstance(result, Finding) else Finding(score=float(result))
