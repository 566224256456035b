"""The wire formats of the routes that generate text: reading a request, and reading and editing a reply."""

from guard.formats.chat import Chat
from guard.formats.completions import Completions
from guard.formats.messages import Messages
from guard.formats.responses import Responses

CHAT = Chat()
MESSAGES = Messages()
FORMATS = (CHAT, Completions(), Responses(), MESSAGES)
"""In the order in which to match a path's end."""
