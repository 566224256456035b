"""A judge that says what a test tells it to."""

import asyncio
import json
import re

from guard.checks.registry import build_check
from guard.core.case import Case, Reply
from guard.core.protocols import Context


def data_in(prompt):
    return json.loads(re.search(r"^<data>\n(.*?)\n</data>$", prompt, re.DOTALL | re.MULTILINE)[1])


def verdicts(*words, reason="Because."):
    return {"verdicts": [{"verdict": word} if isinstance(word, str) else word for word in words], "reason": reason}


class Judge:
    """Replies in turn with a dict (as JSON), a text, a `Reply`, an exception, or a function of the prompt."""

    def __init__(self, *replies):
        self.replies, self.prompts, self.names = list(replies), [], []
        self.ctx = Context(models=None, sampler=None, llm=self._named)

    def _named(self, name):
        self.names.append(name)
        return self

    async def ask(self, prompt, **_):
        self.prompts.append(prompt)
        reply = self.replies.pop(0)
        await asyncio.sleep(0)
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        return Reply.of(json.dumps(reply, ensure_ascii=False) if isinstance(reply, dict) else reply)

    def run(self, kind, case, **options):
        if kind in ("toxicity", "bias", "hallucination"):
            options["method"] = "judge"
        return asyncio.run(build_check(kind, options)(Case(**case), self.ctx))


BRIDGE = {
    "input": "When did the bridge open?",
    "actual_output": "It opened in 1975. It is made of steel. I like trains.",
    "expected_output": "It opened in 1932.",
    "retrieval_context": ["The bridge opened in 1932.", "It is made of steel.", "Ferries run hourly."],
}
