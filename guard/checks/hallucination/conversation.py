"""What the conversation adds to the context: the question, and what an answer may repeat without making it up."""

from dataclasses import dataclass

from guard.checks.hallucination.words import proper_nouns
from guard.core.case import Case, message_text
from guard.text.content import well_formed
from guard.text.sentences import sentences

_LATEST_MESSAGES = 40
_MOST_CHARACTERS = 2000
_LONGEST_QUESTION = 200


@dataclass(frozen=True)
class Conversation:
    question: str = ""
    """The last thing that the user asked. A short answer means nothing without it."""
    statements: str = ""
    """What the user said of their own accord, and did not ask."""
    mentioned: str = ""
    """All of the user's words, the arguments of tool calls, and the names in a persona."""

    @classmethod
    def of(cls, case: Case, documents: list[str]) -> "Conversation":
        turns, arguments = [], [call.arguments for call in case.tools_called or () if call.output is not None]
        for message in case.messages[-_LATEST_MESSAGES:]:
            if message.get("role") == "user":
                text = message_text(message)
                for document in documents[-50:]:
                    text = text.replace(document, " ")
                turns.append(well_formed(text[-_MOST_CHARACTERS:]))
            elif isinstance(calls := message.get("tool_calls"), list):
                functions = (call.get("function") for call in calls if isinstance(call, dict))
                arguments += [str(function.get("arguments")) for function in functions if isinstance(function, dict)]
        said = "\n".join(turns)[-_MOST_CHARACTERS:]
        last = [sentence.text for sentence in sentences(turns[-1] if turns else "", _LONGEST_QUESTION)]
        question = next((text for text in reversed(last) if _asks(text)), last[-1] if last else "")
        statements = "\n".join(one.text for one in sentences(said) if not _asks(one.text) and one.text != question)
        names = " ".join(proper_nouns(case.system_prompt[:300]))
        return cls(question, statements, "\n".join([names, "\n".join(arguments)[-_MOST_CHARACTERS:], said]))


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))
