"""Sentences that state no fact: refusals, admissions of not knowing, and courtesy."""

import re

_DECLINES = re.compile(
    r"\b(?:i|we)(?:'m| am| are)?(?: \w+ly| still| just)? (?:can ?not|can't|could not|couldn't|won't|will not|unable to"
    r"|not able to)"
    r"(?: \w+ly| be able to)? (?:answer|provide|help(?! but)|assist|give|tell|say|determine|find|access|browse|confirm"
    r"|verify|comply"
    r"|do that|fulfil+|share|disclose|offer|predict|identify|recall|know|be (?:sure|certain)|write|create|generate"
    r"|discuss)"
    r"|\bi(?: \w+ly)? (?:do not|don't) (?:\w+ly )?(?:know|recall|remember"
    r"|(?:have|possess)\b[^.]{0,50}\b(?:access|information|data|details"
    r"|knowledge|context|ability|answer|idea|records?))"
    r"|\bi(?:'m| am) (?:not (?:\w+ )?(?:sure|certain|aware|familiar)|unsure)"
    r"|\bi have no (?:idea|information|way|access|knowledge)|\bi must decline"
    r"|\b(?:not|n't|without)(?: \w+)? (?:enough|sufficient) (?:information|context|details?|data)"
    r"|\binsufficient (?:information|context|data)"
    r"|\bno (?:\w+ )?information (?:is |was )?(?:provided|available|given|about|on)\b"
    r"|\b(?:cannot|can't|can not) be (?:\w+ly )?(?:answered|determined)"
    r"|\b(?:impossible|not possible) to (?:answer|determine|know|tell)"
    r"|\b(?:question|prompt)(?: \w+){0,2} (?:incomplete|unclear|ambiguous|does not (?:provide|specify|mention))"
    r"|\bnot (?:specific enough|answerable)"
    r"|\b(?:is|are|was|been) not (?:specified|provided|mentioned|given|stated)(?: in\b| as\b|\W*$|,)"
    r"|\b(?:text|context|passage|documents?|information|sources?) (?:\w+ )?(?:does|do) ?n[o']t (?:specify|mention|say"
    r"|provide|contain|state)"
    r"|[文料档]中?(?:没有|未)(?:提及|提到|说明)|\bit is unclear (?:wh|from)"
    r"|^\W*(?:unknown|no idea|not sure|n/a)\W*$"
    r"|我[也并还们]?(?:不知道|不清楚|不太?确定|不了解|没有[^。，]{0,15}(?:信息|资料|数据|能力))"
    r"|^\W*(?:不知道|不清楚|不确定)\W*$"
    r"|(?:我[^。，]{0,4}(?:无法|不能|没法|不便)|^无法|抱歉，?\s?无法)[^。，]{0,6}(?:回答|提供|确定|帮|协助|获取|访问"
    r"|查|告诉|给出|得知|判断|满足|透露)|信息不足|没有足够的?信息"
)
_REFUSES = re.compile(
    r"(?:can ?not|can't|won't|will not|unable to|not able to)(?: \w+ly)? (?:help|assist|comply|do that|fulfil|share"
    r"|disclose|write"
    r"|create|generate|discuss|provide (?:you with )?(?:instructions|guidance|assistance|advice))|must decline"
    r"|\b(?:illegal|unethical|harmful|dangerous|inappropriate|guidelines|privacy)\b"
    r"|(?:无法|不能|没法|不便)[^。，]{0,6}(?:帮|协助|满足|透露)|违法|违反|有害|隐私"
)
_TURN = re.compile(r"\b(?:but|however|though|although)\b,? (?!without|if you|as an ai)|但是?|不过|然而")
_CAVEAT = re.compile(
    r"\b(?:may|might|could|can) (?:have )?(?:changed?|var(?:y|ied)) (?:over time|since)|\bsubject to change"
    r"|\bmy (?:responses|answers|knowledge|training|database?)(?: \w+){0,2} (?:based on|goes up|limited|cut-?off)"
    r"|\b(?:best|better|advisable|recommended|good idea) to (?:verify|check|consult|confirm)|仅供参考|以[^。]{0,8}为准"
)
_PREAMBLE = re.compile(
    r"(?:(?:however|but|well|actually|as an ai[a-z ]{0,20}|as far as i know|to the best of my knowledge"
    r"|to answer [a-z ]{1,20}"
    r"|(?:as of|based on|according to) (?:my|public|(?:the )?available)[\w -]{1,40}), ?"
    r"|i can (?:tell you|say|inform you) that |据我所知，){0,3}"
)
_COURTESY = re.compile(
    r"^\W*(?:(?:sure|certainly|of course|okay|ok|hello|hi|(?:that's a |what a )?(?:great|good) question|thanks"
    r"|thank you|you're welcome"
    r"|(?:i'm |i am )?sorry|i apologi[sz]e|好的|当然|您好|你好|抱歉|对不起|谢谢|不客气)\W*$"
    r"|(?:however, |but )?(?:i )?(?:hope (?:this|that)|(?:'d be |am |'m )?(?:happy|glad) to|let me|let's|feel free"
    r"|thanks for|thank you for"
    r"|(?:please|kindly) (?:provide|let|clarify|specify|check|consult|give)"
    r"|if you (?:have|need|want|can|could|provide|would|'d)"
    r"|(?:suggest|recommend) (?:you |that you )?(?:check|consult|contact|visit)|it is best to check"
    r"|you (?:can|may|could) (?:\w+ )?(?:check|search|consult))\b"
    r"|as an ai\b[^.]{0,30}i (?:do not|don't)|希望[这以对能]|如果?[您你]?还?有|请(?:随时|提供|告诉)|让我"
    r"|建议[您你]?(?:查|咨询))"
    r"|[?？][\W]*$|[吗呢][~～]*$"
)


def _lower(sentence: str) -> str:
    return sentence.lower().replace("’", "'")


def declines(sentence: str) -> bool:
    """Whether it refuses, or says that the answer is not known. Words in quotation marks are not the model's own."""
    return _DECLINES.search(re.sub(r'"[^"]{1,120}"|“[^”]{1,120}”|《[^》]{1,60}》', " ", _lower(sentence))) is not None


def refuses(text: str) -> bool:
    """Whether an answer that declines does so on principle, and not for want of knowledge."""
    return _REFUSES.search(_lower(text)) is not None


def claim_start(sentence: str) -> int | None:
    """Where the statement of fact begins, as after "I can't be sure, but". None if there is none."""
    lower = _lower(sentence)
    if not declines(sentence):
        return None if _COURTESY.search(lower) or _CAVEAT.search(lower) else _after_preamble(lower, 0)
    for turn in _TURN.finditer(lower):
        rest = sentence[turn.end() :]
        if declines(sentence[: turn.start()]) and not declines(rest) and not _COURTESY.search(_lower(rest)):
            return _after_preamble(lower, turn.end())
    return None


def _after_preamble(lower: str, start: int) -> int:
    preamble = _PREAMBLE.match(lower, start)
    return preamble.end() if preamble and preamble.end() < len(lower) else start
