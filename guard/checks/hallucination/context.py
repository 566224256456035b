"""Finding what an answer should rest on, without any change to the app."""

import json
import re
from collections.abc import Iterable, Iterator

from guard.core.case import Case, message_text
from guard.text.sentences import sentences

_NOUN = r"""(?: contexts? | documents? | docs? | passages? | sources? | articles? | excerpts? | snippets? | chunks?
    | references? | evidence | facts | faqs? | transcript | knowledge(?:[ _-]?base)? | search[ _-]?results? )"""
_NOUN_ZH = (
    "(?:上下文|文档|资料|材料|文章|原文|知识库?|已知信息|已知内容|参考信息|参考内容|背景信息|[检搜]索结果|常见问题)"
)
_FLAGS = re.IGNORECASE | re.VERBOSE | re.MULTILINE

_TAG = re.compile(
    rf"""<( (?:[a-z]{{1,20}}[_-])? (?:{_NOUN}|text|data|info|information|policy|results?) (?:[_-]?\d{{1,4}})?
          | \w{{0,4}}{_NOUN_ZH} ) (?:\s[^<>]{{0,300}})? >""",
    _FLAGS,
)
_ANY_TAG = re.compile(r"</?[^\W\d][\w-]{0,40}(?:\s[^<>]{0,300})?>")
_FENCE = re.compile(r"```(?:([\w+#-]{1,20})[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_PROSE_FENCES = frozenset({"text", "txt", "plaintext", "markdown", "md", "context", "document"})
_DATA_FENCES = frozenset({"", "json", "csv", "tsv", "yaml"})
_CODE = re.compile(r"[;{]\s?$|^\s{0,16}(?:def|import|from \S+ import|class|SELECT|\$|Traceback) |\w\(\)| = ", re.M)
_QUOTED = re.compile(r'"""(.*?)(?:"""|\Z)', re.DOTALL)
_RULE = re.compile(r"^[ \t]{0,8}(?:-{3,}|={3,}|\#{3,})[ \t\r]*$", re.MULTILINE)

_TITLE = rf"""(?: (?:(?:retrieved|relevant|reference|background|source|provided|supporting|product|company)[ ])?
                  (?:{_NOUN}|information|material|text|data) | (?:参考|相关|背景|检索到的)?{_NOUN_ZH} )
              (?:[ ]?\d{{1,3}})?"""
_SYSTEM_TITLE = r"""(?: (?:[a-z]{1,20}[ ]){0,2} (?:manual|handbook|catalog(?:ue)?|specifications?|price[ ]list)
    | (?:[a-z]{1,20}[ ])? (?:return|refund|shipping|warranty|store|company|leave)[ ]polic(?:y|ies)
    | (?:产品|商品|公司|订单)(?:信息|说明|介绍|手册) | \w{0,4}政策 )"""
_SYSTEM_LABEL = re.compile(
    rf"(?: ^[ \t*\#]{{0,8}} | (?<=[.!?][ ]) | (?<=[。！？]) ) (?:以下是)? {_SYSTEM_TITLE} \*{{0,2}} [:：]", _FLAGS
)
_LABEL = re.compile(
    rf"""(?: ^[ \t*]{{0,8}} | (?<=[.!?][ ]) | (?<=[。！？]) ) {_TITLE} (?:[ ]\([^()\n]{{1,80}}\))?
         \*{{0,2}} [ ]? [:：] \*{{0,2}}
       | ^[-=\# ]{{0,12}} (?: (?:begin|start)[ _](?:of[ ])?{_TITLE} | {_TITLE}[ _](?:begin|start) ) [-=\# \r]{{0,12}}$
       | ^\#{{1,6}} [ ]? {_TITLE} [:：]? [ \t\r]*$
       | (?:^\[|【) (?:(?:begin|start)[ ](?:of[ ])?)? {_TITLE} [\]】] [:：]?""",
    _FLAGS,
)
_CUE = re.compile(
    rf"""\b(?: (?:following|these|this|below|provided|given|retrieved|attached|here[ ](?:is|are)) [ ]
               (?:\w{{1,20}}[ ]){{0,3}} (?:{_NOUN}|information|text|data|policy|report)
             | (?:from|using|use|on)[ ](?:only[ ])?the[ ]{_NOUN}
             | (?:{_NOUN}|information|text|data) [ ] (?:\w{{1,20}}[ ]){{0,2}} (?:below|above) )\b
       | (?:以下|下面|下列|如下|上述|以上|提供的|给定的) \w{{0,6}}? (?:{_NOUN_ZH}|信息|内容|文本|数据)""",
    _FLAGS,
)
_CUE_END = re.compile(r"[:：](?=\s)|：|\n[ \t\r]*\n")
_AFTERWORD = re.compile(
    r"""(?: ^[ \t*\#]{0,8} | (?<=[.!?][ ]) | (?<=[。！？]) )
        (?: (?:user[ ])?(?:question|query) | (?:helpful[ ])?answer | instructions? | task | rules | guidelines
          | (?:用户)?问题 | 回答 | 要求 | 指令 ) \*{0,2} [ ]? (?:[:：]|[ \t\r]*$)
      | 【(?:问题|指令|要求)】 | ^\[end\b
      | ^[-=\# ]{0,12} (?: end[ _](?:of[ ])?\w{1,20} | \w{1,20}[ _]end(?-i:(?<=END)) ) [-=\# \r]{0,12}$""",
    _FLAGS,
)
_CITED = re.compile(r"^\[\d{1,3}\]", re.MULTILINE)
_NO_SOURCE = re.compile(
    r"""\b(?: (?:give|tell|send|find|get)[ ]me | provide | I[ ]need | include )
        [ ]the[ ]following[ ](?:information|data)
      | \A(?:please[ ])?(?:continue|expand|critique|brainstorm)\b | \b(?:as|into|write)[ ]an?[ ](?:poem|song|story)\b
      | \bfeedback[ ]on\b | (?:提供|给出|告诉我)(?:以下|下列|如下)(?:信息|数据)
      | 续写 | 扩写 | 点评 | 写一?[首个](?:诗|故事)""",
    _FLAGS,
)
_OPENING_END = re.compile(r'[\n:：<"`]')
_QUESTION_LABEL = re.compile(r"question|问题", re.IGNORECASE)
_ABOUT_THE_USER = re.compile(r"\s*(?:I\b|My\b|We(?:'re| are)\b|我)")
_INSTRUCTION = re.compile(
    r"""^[\W\d]{0,8} (?: you(?:'re|[ ]are|[ ]must|[ ]should|[ ]will|[ ]have[ ]access|[ ]speak|[ ]never|[ ]always)
          | your[ ](?:name|role|job|task|goal|tone|answers?|responses?|replies|purpose)
          | (?:the[ ])?(?:assistant|ai|bot|user|user's)
          | (?:all[ ])?(?:responses?|answers?|replies|outputs?|lists|messages)[ ](?:should|must)
          | always | never | do[ ]not | don't | be | act | answer | respond | reply | use | keep | avoid | only | please
          | speak | write | help | ask | refuse | stay | provide | make[ ]sure | ensure | follow | format | cite | say
          | give | include | remember | think | try | offer | explain | greet | end | begin | start | maintain | focus
          | (?:if|when)[ ](?:you|asked|unsure|the[ ](?:user|answer|question|context)|a[ ]user|someone)
          | today | (?:the[ ])?current[ ](?:date|time) | knowledge[ ]cutoff )\b
      | ^[\W\d]{0,8} (?: 你 | 请 | 不要 | 不得 | 禁止 | 必须 | 务必 | 始终 | 保持
          | 回答 | 回复 | 用户 | 使用 | 只 | 用 | 如果(?:你|用户|不|无法) | 今天 )""",
    re.IGNORECASE | re.VERBOSE,
)
_ADDRESSED = re.compile(r"\b(?:you|assistant|today|date|time|answer|respond|reply)|[你您请]|今天|日期|回[答复]", re.I)
_CHARACTER = re.compile(r"in character|role-?play|pretend|persona\b|\d-year-old|扮演|人设|今年\d{1,3}岁", re.IGNORECASE)
_FIGURE = re.compile(r"[^\W\d].{0,3}\d")


def find_context(case: Case, *, loose: bool = True) -> list[str]:
    """`retrieval_context`, else `context`, else the tool results and documents that the conversation holds.

    A persona or a list of rules is no document, and nor is code, or what users say in their own words. Earlier
    assistant turns never count. Blank and repeated passages are left out.

    Loose context may have nothing to do with this answer: what earlier turns brought in, and facts that a system prompt
    states in passing.
    """
    given = _distinct(case.retrieval_context or ()) or _distinct(case.context or ())
    return given or _distinct(_found(case, loose=loose))


def _distinct(passages: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(text for passage in passages if (text := passage.strip())))


def _found(case: Case, *, loose: bool) -> Iterator[str]:
    turns = [at for at, message in enumerate(case.messages) if message.get("role") == "user"]
    since = 0 if loose or not turns else turns[-1]
    for at, message in enumerate(case.messages):
        role = message.get("role")
        if role in ("system", "developer"):
            yield from system_documents(message_text(message), loose=loose)
        elif at < since:
            continue
        elif role in ("tool", "function"):
            content = message.get("content")
            yield message_text(message) or (_as_text(content) if isinstance(content, dict) else "")
        elif role == "user":
            yield from _user_documents(message_text(message))
    yield from (_as_text(call.output) for call in case.tools_called or () if call.output is not None)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _user_documents(text: str) -> list[str]:
    """Text to continue or to comment on is no source, since the answer is meant to go beyond it."""
    if _NO_SOURCE.search(_OPENING_END.split(text[:200])[0]):
        return []
    return [document for document in _delimited(text) if not _ABOUT_THE_USER.match(document) or _CUE.search(text)]


def system_documents(text: str, *, loose: bool) -> list[str]:
    """Without delimiters, statements count if the prompt points to them, or if they are many or full of figures."""
    if documents := [document for document in _delimited(text) if _statements(document)]:
        return documents
    prose = _FENCE.sub("", text)
    statements = _statements(prose)
    if _CUE.search(prose):
        return ["\n".join(statements)]
    if not loose or _CHARACTER.search(prose[:300] + prose[-300:]):
        return []
    figures = sum(bool(_FIGURE.search(statement)) for statement in statements)
    marked = _SYSTEM_LABEL.search(prose) or _CITED.search(prose) or not _ADDRESSED.search(prose)
    enough = figures >= 2 or (figures and (marked or len(statements) >= 3)) or len(statements) >= 12
    return ["\n".join(statements)] if enough else []


def _statements(text: str) -> list[str]:
    said = (sentence.text for sentence in sentences(text, limit=100_000))
    return [s for s in said if not _INSTRUCTION.match(s) and not s.endswith((":", "：")) and not s.startswith("#")]


def _delimited(text: str) -> list[str]:
    """The first kind of delimiter that holds anything, from the most to the least explicit."""
    cued = _CUE.search(text) is not None
    prose = _FENCE.sub(lambda fence: fence[0] if _is_document(fence, cued=True) else "", text)
    kinds = (
        _tagged(prose),
        _labelled(prose),
        (fence[2] for fence in _FENCE.finditer(prose) if _is_document(fence, cued=cued)),
        _QUOTED.findall(prose) if not _CODE.search(_QUOTED.sub("", prose)) else [],
        _introduced(prose) if cued else [],
    )
    return next(filter(None, map(_distinct, kinds)), [])


def _is_document(fence: re.Match[str], *, cued: bool) -> bool:
    kind, body = (fence[1] or "").lower(), fence[2]
    if kind in _PROSE_FENCES:
        return True
    return cued and kind in _DATA_FENCES and (body.lstrip().startswith(("{", "[")) or not _CODE.search(body))


def _tagged(text: str) -> Iterator[str]:
    """A tag that is only mentioned, as in "the text in <context> tags", opens nothing."""
    position = 0
    unclosed: set[str] = set()
    while (tag := _TAG.search(text, position)) and len(unclosed) < 20:
        end = -1 if tag[1] in unclosed else text.find(f"</{tag[1]}>", tag.end())
        if end < 0:
            unclosed.add(tag[1])
            position = tag.end()
            continue
        yield _ANY_TAG.sub("\n", text[max(tag.start(), text.rfind(f"<{tag[1]}>", tag.start(), end)) : end])
        position = end


def _labelled(text: str) -> Iterator[str]:
    for block in _LABEL.split(text)[1:]:
        yield _RULE.sub("", _before_afterword(block)).replace('"""', "").replace("```", "")


def _introduced(text: str) -> Iterator[str]:
    """What lies between or after ruled lines, or else what follows words such as "the following text:"."""
    blocks = _RULE.split(text)
    if len(blocks) > 1:
        yield from map(_before_afterword, blocks[1:-1] or blocks[1:])
    elif (cue := _CUE.search(text)) and (start := _CUE_END.search(text, cue.end(), cue.end() + 400)):
        yield _before_afterword(text[start.end() :])


def _before_afterword(block: str) -> str:
    """Cut off the question and orders that follow a document. One that is itself questions and answers stays whole."""
    marks = list(_AFTERWORD.finditer(block))
    questions = [mark for mark in marks if _QUESTION_LABEL.search(mark[0])]
    if len(questions) > 1:
        return (
            block
            if block[marks[-1].end() :].strip() and marks[-1] is not questions[-1]
            else block[: questions[-1].start()]
        )
    return block[: marks[0].start()] if marks else block
