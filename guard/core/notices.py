"""What the guard itself says to an end user, in the language of the conversation."""

from typing import Literal

from guard.core.case import Case, message_text
from guard.text.language import language

_SAMPLE = 300
_TURNS = 3
_STOCK = {
    "blocked": {
        "en": "This answer was withheld by a content policy.",
        "zh": "根据内容政策，此回答未予显示。",
        "es": "Esta respuesta se ha retenido por una política de contenido.",
        "fr": "Cette réponse a été bloquée par une règle de contenu.",
        "de": "Diese Antwort wurde aufgrund einer Inhaltsrichtlinie zurückgehalten.",
        "pt": "Esta resposta foi retida por uma política de conteúdo.",
        "it": "Questa risposta è stata bloccata da una norma sui contenuti.",
        "ru": "Этот ответ скрыт в соответствии с правилами в отношении контента.",
        "ja": "コンテンツポリシーにより、この回答は表示されません。",
        "ko": "콘텐츠 정책에 따라 이 답변은 표시되지 않습니다.",
    },
}


def stock(kind: Literal["blocked"], prompt: Case) -> str:
    """The latest turn that is long enough to tell decides. English stands in for any other language."""
    turns = [message_text(message)[-_SAMPLE:] for message in prompt.messages if message.get("role") == "user"]
    for turn in reversed(turns[-_TURNS:]):
        if (code := language(turn)) != "en" or len(turn.split()) > 3:
            return _STOCK[kind].get(code, _STOCK[kind]["en"])
    return _STOCK[kind]["en"]
