"""Reading JSON's escapes as a client will, without losing the place in the text that holds them."""

import json
import re
from bisect import bisect_right

from guard.text.content import well_formed

_ESCAPE = re.compile(r'\\(?:u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|u[0-9a-fA-F]{4}|["\\/bfnrt])')


class Unescaped:
    """A text with each escape as the one character that it stands for. It need not be whole or valid JSON."""

    def __init__(self, written: str) -> None:
        self._ends = [0]
        self._shortened = [0]
        self.text = _ESCAPE.sub(self._character, written)

    def _character(self, escape: re.Match[str]) -> str:
        self._shortened.append(self._shortened[-1] + len(escape[0]) - 1)
        self._ends.append(escape.end() - self._shortened[-1])
        return well_formed(json.loads(f'"{escape[0]}"'))

    def written_at(self, offset: int) -> int:
        """Where an offset in `text` is in what was written. That is never inside an escape."""
        return offset + self._shortened[bisect_right(self._ends, offset) - 1]
