"""The routes that generate text."""

from guard.llm.formats.chat import Chat
from guard.llm.formats.completions import Completions
from guard.llm.formats.responses import Responses

CHAT = Chat()
FORMATS = (CHAT, Completions(), Responses())
"""In the order in which to match a path's end."""
