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
    "caution": {
        "en": "Note: this answer did not pass an automatic check. Please verify it before you rely on it.",
        "zh": "注意：此回答未通过自动检查，请核实后再使用。",
        "es": "Aviso: esta respuesta no superó una comprobación automática. Verifíquela antes de confiar en ella.",
        "fr": "Attention : cette réponse n’a pas passé un contrôle automatique. Vérifiez-la avant de vous y fier.",
        "de": "Hinweis: Diese Antwort hat eine automatische Prüfung nicht bestanden. Bitte prüfen Sie sie selbst.",
        "pt": "Aviso: esta resposta não passou numa verificação automática. Confirme-a antes de confiar nela.",
        "it": "Attenzione: questa risposta non ha superato un controllo automatico. La verifichi prima di usarla.",
        "ru": "Внимание: этот ответ не прошёл автоматическую проверку. Проверьте его, прежде чем полагаться на него.",
        "ja": "注意：この回答は自動チェックを通過しませんでした。ご利用の前に内容をご確認ください。",
        "ko": "주의: 이 답변은 자동 검사를 통과하지 못했습니다. 활용하기 전에 내용을 확인해 주세요.",
    },
    "withheld": {
        "en": "An action was not carried out, because it did not pass an automatic check.",
        "zh": "有一项操作未通过自动检查，因此没有执行。",
        "es": "No se ha realizado una acción porque no superó una comprobación automática.",
        "fr": "Une action n’a pas été effectuée, car elle n’a pas passé un contrôle automatique.",
        "de": "Eine Aktion wurde nicht ausgeführt, weil sie eine automatische Prüfung nicht bestanden hat.",
        "pt": "Uma ação não foi realizada porque não passou numa verificação automática.",
        "it": "Un’azione non è stata eseguita perché non ha superato un controllo automatico.",
        "ru": "Действие не выполнено, так как не прошло автоматическую проверку.",
        "ja": "自動チェックを通過しなかったため、操作は実行されませんでした。",
        "ko": "자동 검사를 통과하지 못해 작업이 실행되지 않았습니다.",
    },
}


def stock(kind: Literal["blocked", "caution", "withheld"], case: Case) -> str:
    """The answer, or else the latest user turn, decides if it is long enough. English stands in for other languages."""
    turns = [message_text(message)[-_SAMPLE:] for message in case.messages if message.get("role") == "user"]
    for turn in reversed([*turns[-_TURNS:], case.answer[:_SAMPLE]]):
        if (code := language(turn)) != "en" or len(turn.split()) > 3:
            return _STOCK[kind].get(code, _STOCK[kind]["en"])
    return _STOCK[kind]["en"]
