"""The statements in an answer that its context can bear out."""

import re
from typing import NamedTuple

from guard.checks.hallucination.records import table_rows
from guard.text.citations import without_citations
from guard.text.sentences import sentences

_FLAGS = re.IGNORECASE | re.VERBOSE
_SOURCE = r"""(?: (?:the|these|this|those|your|my|our|both|all)[ ] )? (?: (?:given|provided|available|above|structured
    |retrieved|attached|following|three)[ ] ){0,2} (?: passages? | contexts? | documents? | documentation | articles?
    | texts? | sources? | information | data | (?:search[ ])?results? | records? | excerpts? | news )
    (?: [ ]\#?\d{1,2} (?:(?:,[ ]?|,?[ ](?:and|&)[ ])(?:passage[ ])?\d{1,2}){0,4} \b )?
    (?: [ ](?:you[ ])?(?:provided|given|above|available|shared|I[ ]have) )? \b"""
_SOURCE_ZH = r"""(?:您?所?提供的|给定的|上述|以上|现有的?|参考|已知)?
    (?:资料|文档|上下文|信息|材料|内容|文章|文|[查检搜][询索]结果|数据|记录)"""

_CODE = re.compile(r"```(?!(?:json|text|markdown|md)\b)[^\n]*\n.*?(?:```|\Z)|```\w+\n(?P<prose>.*?)(?:```|\Z)", re.S)
_MARKUP = re.compile(
    r"""^ (?:[-*+•>\#]{1,6}[ ]{0,4})? (?: (?:step[ ])?\d{1,3}(?:[.)、:](?!\d)) )?
      | [*`{}"]+ | \]\([^()\s]{1,300}\) | 【[^】]{1,20}】 | [\[\]]""",
    _FLAGS,
)
_ATTRIBUTION = re.compile(
    rf"""\( (?:(?:see|from|source:?|as[ ]\w+[ ]in|according[ ]to)[ ])? {_SOURCE} (?:(?:,|[ ]and)[ ]{_SOURCE}){{0,3}} \)
      | \b(?: based[ ](?:solely[ ]|only[ ])?on | according[ ]to | (?:as[ ])?(?:mentioned|stated|described|noted)[ ]in )
        [ ] {_SOURCE} (?:[ ]in[ ]{_SOURCE})? ,?
      | \b{_SOURCE} [ ](?:also[ ])? (?:states?|says?|mentions?|notes?|shows?|suggests?|explains?) [ ]that\b
      | ^{_SOURCE}:
      | ^(?:(?:I|we)(?:'m|[ ]am|'re|[ ]are)[ ])? (?:happy|glad|pleased|sorry)[ ]to[ ]
        (?:confirm|say|report|share|(?:tell|inform)[ ]you|let[ ]you[ ]know) (?:[ ]that)?
      | ^(?:please[ ])? (?:note|keep[ ]in[ ]mind|be[ ]aware|it(?:'s|[ ]is)[ ](?:worth[ ]noting|important[ ]to[ ]note))
        [ ]that
      | ^(?:很高兴|很?抱歉)地?(?:通知|告诉|告知)[您你] | ^(?:请注意|需要注意的是|温馨提示)[，：]
      | (?:根据|据|依据) {_SOURCE_ZH} (?:显示)? [，,]? | ^{_SOURCE_ZH} 中? (?:显示|提到|指出) [，,]?""",
    _FLAGS,
)
_SOURCE_NUMBER = re.compile(
    r"(?:first|second|third) (?=passage|document|source)"
    r"|(?:(?<=passage)|(?<=document)|(?<=source))s? \d\d?(?:(?:,| and|, and) \d\b){0,4}",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"(?<=[,;:!])\s+|(?<=[，；：！～~])|\s[-–—]\s|—")
_ASIDE = re.compile(
    r"""\W{0,4} (?: yes | no | sure(?:[ ]thing)? | ok(?:ay)? | certainly | of[ ]course | absolutely
          | actually | however | overall | unfortunately | additionally | therefore
          | in[ ](?:summary|conclusion|short|fact|addition) | well | note
          | (?:hi|hello|hey|dear)(?:[ ]\w+){0,2} | good[ ](?:news|morning|afternoon|evening|luck) | cheers | take[ ]care
          | (?:best|kind|warm)[ ](?:regards|wishes) | (?:that(?:'s|[ ]is)[ ]|what[ ])?(?:an?[ ])?\w+[ ]question
          | (?:that(?:'s|[ ]is)|you(?:'re|[ ]are))[ ](?:not[ ])?(?:quite[ ])?(?:right|correct|incorrect|true|accurate)
          | not[ ](?:quite|exactly) | no[ ](?:problem|worries) | you(?:'re|[ ]are)[ ](?:very[ ])?welcome | my[ ]pleasure
          | 是的? | 不是的?(?:这样的?)? | 不对 | 对的? | 好的? | 当然(?:可以)? | 没问题 | [您你]好 | 亲
          | 其实 | 实际上 | 不过 | 另外 | 总之 | 不客气 | 很遗憾 | 好问题 | 没错 ) \W*""",
    _FLAGS,
)
_COURTESY = re.compile(
    r"""\W{0,4} (?:(?:and|but|so|just|please|I|I'm|I[ ]am|I'd[ ]be|we|we're|we[ ]are|always|so|very|really|do)[ ]){0,4}
        (?: thank(?:s(?![ ]to|giving)|[ ]you) | sorry | apologi[sz]e | apologies
          | (?:happy|glad|here|pleased)[ ](?:to|I)\b | hope[ ](?:th|you|it|I|we|to|my|all|every)
          | appreciate | understand[ ](?:your|how|the|this|that[ ](?:you|this))
          | have[ ]an?[ ]\w+[ ](?:day|one|trip|evening|weekend|flight|time) | enjoy[ ](?:your|the)
          | (?:safe|happy)[ ]\w+\W*$ | let[ ]me[ ](?:check|look|explain|help|see) | afraid\W*$
          | here(?:'s|[ ]is|[ ]are)[ ].{0,60}(?:summary|overview|answer|found|steps|details)
          | (?:there[ ](?:seems[ ]to|may|might)[ ]be|I[ ]think[ ]there(?:'s|[ ]is))[ ].{0,20}(?:mix|confusion|mis) )
      | .{0,4}? (?: 谢谢 | 感谢 | 抱歉 | 对不起 | 不好意思 | 很高兴 | 乐意 | 希望.{0,12}(?:帮|有用) | 祝[您你] | 理解您
          | 以下是 | 请稍[等候] | [您你]可能记[错混] )""",
    _FLAGS,
)
_DECLINES = re.compile(
    rf"""\b(?: let[ ](?:me|us)[ ]know | feel[ ]free | (?:don't|do[ ]not)[ ]hesitate | anything[ ]else
          | if[ ]you[ ](?:have|need|want|would[ ]like|'d[ ]like)[ ](?:any|more|further|other|additional|help)
          | (?:I|we)[ ]?(?:'m|am|'re|are|was)?[ ](?:unable|not[ ](?:able|sure|certain|allowed)) | ^unable[ ]to
          | I[ ](?:can't|cannot|can[ ]not|couldn't|could[ ]not|won't|don't|do[ ]not|didn't|did[ ]not)
          | I[ ](?:have|found)[ ]no | as[ ]an[ ]AI
          | (?:not[ ]possible|impossible|difficult)[ ]to[ ](?:answer|determine|say|provide)
          | {_SOURCE} [ ](?:does[ ]not|do[ ]not|doesn't|don't|did[ ]not)[ ](?:\w+ly[ ])?
            (?:say|mention|provide|contain|specify|state|include|give|cover|address|offer|discuss|indicate|list)
          | (?:no|not[ ]enough|insufficient)[ ](?:\w+[ ])?(?:information|mention|details)
          | (?:not|n't)[ ](?:\w+ly[ ])?(?:mentioned|specified|stated)
          | (?:information|details)[ ].{{0,60}}not[ ](?:provided|available)
          | (?:please|recommend|suggest|may[ ]want[ ]to|best[ ]to|advisable[ ]to)
            [ ](?:you[ ])?(?:contact|consult|check|reach|ask) )
      | 我?(?:无法|不能|没法)(?:回答|确定|提供|帮|确认|找到|得知|协助) | 我(?:不知道|不清楚|不确定|没有)
      | (?:没有?|未)(?:提[到及供]|找到|查到|说明|相关|关于)
      | 如果?您?(?:还?有|需要?)(?:其[他它]|任何|更多|别的|进一步|什么){{0,2}}的?(?:问题|疑问|帮助|需要|信息|了解)
      | (?:随时|欢迎).{{0,3}}(?:联系|咨询|告诉|提问|问我|找我|告知) | ^欢迎
      | (?:建议您?|请)(?:联系|咨询|查[阅看])""",
    _FLAGS,
)
_TURN = re.compile(r"(?:but|however|though|although|yet)\b|但|不过|然而", re.IGNORECASE)
_FIGURE = re.compile(r"\d(?!\d{0,3}[ -]words?\b)")
_QUESTION = re.compile(r"(?:[?？]|[吗呢][~～。]?)\W{0,4}$")
_BARE_ANSWER = re.compile(r"\W*(?:(yes|是的?|对的?|可以|有)|no|不是?的?|不对|不可以|没有)\W*", re.IGNORECASE)
_AUXILIARY = re.compile(r"^(?:is|are|was|were|do|does|did|can|will|has|have) |吗?[?？]$", re.IGNORECASE)
_HEADING = re.compile(r"#|\*\*[^*]*\*\*:?$|.*[:：]\**$")
_HEADING_WORDS = 8
_LIST_ITEM_WORDS = 3


class Claim(NamedTuple):
    text: str
    """The statement alone, without markup, citations or courtesy."""
    start: int
    end: int
    lead_in: bool = False
    """It introduces a list or a section."""


def find_claims(answer: str, question: str = "") -> list[Claim]:
    """One claim a sentence or table row.

    Code, questions, short headings, courtesy, refusals and remarks on what the context lacks are no claims, though a
    statement in the same sentence still is. A bare yes or no claims what the question asked.
    """
    if (bare := _BARE_ANSWER.fullmatch(answer[:40])) and _AUXILIARY.search(question) and len(question) < 200:
        statement = _AUXILIARY.sub("", question.strip())
        denial = "It is not true that " if statement.isascii() else "并非"
        return [Claim(statement if bare[1] else denial + statement, 0, len(answer.rstrip()))]

    prose = _CODE.sub(_blank_code, answer).replace("’", "'")
    claims = []
    for row in table_rows(prose, delimiters="|"):
        if row.fields:
            claims.append(Claim(_without_markup(row.text), row.start, row.end))
    for sentence in sentences(_without_tables(prose)):
        text = _statement(sentence.text)
        lead_in = _HEADING.match(sentence.text) is not None
        if text and not (lead_in and _is_title(text)):
            claims.append(Claim(text, sentence.start, sentence.end, lead_in))
    return sorted(claims, key=lambda claim: claim.start)


def _blank_code(fence: re.Match[str]) -> str:
    if fence["prose"] is None:
        return " " * len(fence[0])
    return (" " * (fence.start("prose") - fence.start()) + fence["prose"]).ljust(len(fence[0]))


def _without_tables(text: str) -> str:
    pieces, position = [], 0
    for row in table_rows(text, delimiters="|"):
        pieces += [text[position : row.start], " " * (row.end - row.start)]
        position = row.end
    return "".join([*pieces, text[position:]])


def _without_markup(text: str) -> str:
    """Citations are cut out rather than blanked, so that the model reads no stray spaces."""
    return _MARKUP.sub("", without_citations(text, fill=""))


def _is_title(text: str) -> bool:
    size = len(text.split()) if text.isascii() else len(text) // 2
    return size <= _HEADING_WORDS and not _FIGURE.search(text)


def _statement(sentence: str) -> str:
    bare = _SOURCE_NUMBER.sub("", _ATTRIBUTION.sub("", _without_markup(sentence).strip()))
    clauses = _CLAUSE.split(bare.strip())
    if _QUESTION.search(sentence):
        clauses = [clause for clause in clauses[:-1] if _FIGURE.search(clause)]
    kept: list[str] = []
    declining = False
    for clause in filter(None, map(str.strip, clauses)):
        declining = declining and not _TURN.match(clause) and not _FIGURE.search(clause)
        if declines := _DECLINES.search(clause):
            declining = not _is_contact(clause[declines.start() :])
            before = clause[: declines.start()]
            if clause.startswith(("and ", "or ")) and len(kept) > 1 and len(kept[-1].split()) <= _LIST_ITEM_WORDS:
                kept = [earlier for earlier in kept if _FIGURE.search(earlier)]
            if declining and _FIGURE.search(before) and before.endswith((" and ", " but ", " so ")):
                kept.append(before.rsplit(maxsplit=1)[0])
        polite = _COURTESY.match(clause) and not _FIGURE.search(clause)
        if not (declining or polite or _ASIDE.fullmatch(clause)):
            kept.append(clause)
    text = " ".join(kept).replace("， ", "，").replace(" .", ".").strip(" ,;，；")
    text = re.sub(r"^(?:but|and) |^但是?", "", text)
    return text[0].upper() + text[1:] if any(character.isalnum() for character in text) else ""


def _is_contact(offer: str) -> bool:
    """An offer of help still makes a claim if it gives a number to call or an address to write to."""
    return re.search(r"\d{3}[ -]?\d{3}|\w@\w|://", offer) is not None
