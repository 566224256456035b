"""Requests with many right answers, where samples that differ show no error."""

import re
from typing import Literal

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.core.case import Case

Variety = Literal["none", "loose", "free"]
"""`free` is small talk, fiction, taste and any one of many. `loose` is advice, code and writing, which hold facts."""

FLOOR = 0.65
"""The consistency of an answer to an open request that shares nothing with its samples. Reflection then decides."""


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_ORDER = (
    r"(?:^|[.!?:;,\n] ?)\s{0,4}(?:(?:please|now|just|and|then|ok|(?:can|could|would|will) you|help me|let's"
    r"|i (?:want|need|would like)(?: you)? to|i'd like(?: you)? to|your (?:task|job) is to),? ){0,3}"
)
_FICTION = (
    r"(?:poem|poetry|haiku|limerick|sonnet|verse|rhyme|story|stories|fable|tale|joke|pun|riddle|song|lyrics|rap|slogan"
    r"|tagline|motto|nickname|caption|toast|pick-?up line|fun fact|dialogue|monologue|scene|plot|character"
    r"|password)s?\b"
)
_SOME = r"(?:an?|any|one|another|some|several|two|three|four|five|six|seven|ten|\d+)\b"
_REPLY = (
    r"(?:answer|response|reply|solution|word|sentence|explanation|summary|overview|description|account|biography|bio"
    r"|history|definition|timeline|bit|little|proof|formula|estimate|value|figure|list of (?:the|all)"
    r"|of the following)s?\b"
)
_TASTE = (
    r"(?:best|worst|coolest|greatest|funniest|nicest|cutest|tastiest|prettiest|hardest|easiest|safest|scariest"
    r"|weirdest|strangest|saddest|smartest|craziest|ugliest|top|ideal|perfect|ultimate|quintessential"
    r"|(?:most|least) (?:\w+ful|\w+ing|\w+able|\w+rated|important|famous|iconic|influential|fun|delicious|romantic"
    r"|annoying|overused|effective|difficult|impressive|unique|\w+-suited))\b"
    r"(?![ -](?:sell|known|actor|actress|picture|director|scor|speed|of\b|gross|friend))"
)

_FREE_ANYWHERE = _any(
    r"\A\W{0,4}(?:hi|hello|hey|yo|hiya|howdy|greetings|good (?:morning|afternoon|evening|night|day)|thanks?|cheers|bye"
    r"|goodbye|see you|ok|okay|great|nice|cool|sorry|lol|test|ping)\b(?:[ ,!.]{1,3}(?!wh|how)[a-z']+){0,6}\W{0,4}\Z",
    r"\Ai(?:'m| am| feel| had| have had| just| love| hate| miss)\b(?!.*\b(?:know|tell me|wonder|curious|explain))"
    r"[^?\d]{0,200}\Z",
    _ORDER + r"(?:invent|imagine|pretend|brainstorm|make up|come up|think of|role-?play|suggest|recommend|propose|roll"
    r"|flip|toss|draw an?|surprise me|greet|introduce yourself|say (?:hi|hello|something|anything))\b",
    _ORDER + rf"(?:write|compose|draft|create|generate|craft|make|continue|finish|tell|give|sing|share|i need|i want)"
    rf"(?: me| us)? (?:{_SOME}|this|my)(?: [\w,-]+){{0,4}} {_FICTION}",
    r"\b(?:at random|an? random (?!variable|forest|walk|sample)|randomly (?:pick|choose|select|generate)"
    r"|in my (?:[\w-]+ ){0,3}(?:story|novel|game|book)|made-up|make-believe)",
    r"\A\W{0,4}(?:你好|您好|嗨|哈喽|早上好|早安|下午好|晚上好|晚安|谢谢|多谢|感谢|再见|拜拜|在吗"
    r"|好的)[^?？\d谁哪几什多]{0,8}\W{0,4}\Z",
    r"\A我(?:今天|最近|现在)?(?:好|很|有点|心情|感觉)[^?？\d]{0,60}\Z",
    r"(?:[写讲编说来作]|创作|生成)[一两三几]?[个段首则点篇句副][^。？]{0,20}(?:笑话|故事|诗|词|谜语|段子|歌|童话|小说"
    r"|对联|口号|标语|祝福)",
    r"(?:^|[，。：！？\s请我你]|帮忙)(?:想[一几个]|虚构|想象|假装|扮演|推荐)|随[机便意](?!变量|事件|森林|过程)"
    r"|[起取][一几]?个?[^。？]{0,6}名字?",
)
_FREE_ASKED = _any(
    r"\b(?:how are you|how(?:'s| is| was) (?:it going|your day)|what's up|who are you|what can you do|about yourself"
    r"|your (?:name|favou?rite|opinion|advice|thoughts|pick|dream)|(?<!according )to you\b"
    r"|if you (?:could|were|had|won)"
    r"|(?:do|did|would|will) you (?:like|prefer|feel|recommend|suggest|choose|pick|add|do|rather|want|go|bring|take)"
    r"|what do you think (?:of|about)|what if|(?:an|some|one) (?:examples?|ideas?|ways?))\b",
    _ORDER + r"(?:name|list|give|pick|choose|select|provide|share|tell|show|mention|state|generate|output)"
    rf"(?: me| us)?(?: about)? {_SOME}(?!(?: [\w-]+){{0,2}} {_REPLY}(?! (?:that|which|with|starting)))",
    r"\b(?:what|who|where)(?:'s| is| are| would be) (?:some|one|another|two|three|five"
    r"|an?(?= (?:good|great|nice|fun|cool|famous|popular|common|[\w-]+ [\w-]+ \w+)\b))\b"
    r"(?![^?]{0,80}\b(?:called|known as|named|made of|used for|term|word for|name for)\b)",
    rf"\b(?:what|which|who|where|name|tell me)(?:'s|(?: [\w-]+){{0,5}}) (?:the|your) (?:\w+ )?{_TASTE}",
    r"\b(?:what|which|where|who)\b[^.?]{0,60}\b(?:(?:should|shall|could) (?:i|we)|(?:i|we) (?:should|could))\b",
    r"\b(?:should|shall) (?:i|we)\b[^.?]{0,80} or |\bwhich is better\b|\b(?:name|gift) ideas?\b",
    r"\A你(?:是|属于)(?:谁|什么|哪)|你叫什么|你好吗|你能做什么|介绍一下你|你最?喜欢|你觉得|你怎么看|如果你|举个?例"
    r"|最近怎么样",
    r"(?:说出?|列出|列举|举出?|给出|给我|选|挑"
    r"|提供)[一两三四五几\d][个种位名本部些条款项座首](?![^。？]{0,4}(?:答案|解释|定义|介绍))",
    r"有(?:什么|哪些)(?:好|推荐|值得|有趣)|最(?:好[看吃玩听用的]|值得|适合|有趣|美|伟大)"
    r"|[吃去送买看玩做](?:点|些)?(?:什么|哪里?)[^。？]{0,4}好|哪个更?好",
)
_LOOSE_ASKED = _any(
    _ORDER + r"(?:write|compose|draft|create|generate|design|devise|craft|make|continue|rewrite|rephrase|paraphrase"
    r"|reword|proofread|polish|edit|improve|translate|summari[sz]e|implement|refactor|debug|fix|build|develop|plan"
    r"|outline|review|act as|describe an?)\b"
    r"(?![^.?!\n]{0,50}\b(?:biography|wikipedia|encyclopedi\w+|history of|facts about)\b"
    r"| (?:down |only |just )?(?:the|your) (?:name|number|year|date|capital|answer|final|result)| sure)",
    r"\b(?:(?:should|shall) (?:i|we)|(?:i|we) should|how (?:do|can|could|would) (?:i|we|you|one)|how to"
    r"|what (?:can|could|do) (?:i|we)|advice|tips|suggestions|recommendations|recipes?|ideas (?:for|on|to))\b",
    r"\b(?:main|biggest|primary) (?:reason|cause|problem|mistake|challenge)s? (?:why |that )?(?:people|students|we"
    r"|you)\b",
    r"(?:^|[，。：！？\s请我你]|帮忙)(?:写(?![的了过出有下])|编(?![号剧者辑])|生成|创作|创建|设计|制定|构思|撰写|起草"
    r"|续写|改写|重写"
    r"|重述|构建|润色|翻译|总结|概括|实现|修复|建议)(?![^。？]{0,20}(?:传记|生平))",
    r"(?:撰写|编写|创作|生成|创建|设计|制定|写)[一两三几]?[篇首个段封份句则条](?![^。？]{0,20}(?:传记|生平))|翻译成",
    r"有(?:什么|哪些)(?:建议|办法|方法|技巧)|我[^。？]{0,8}(?:该|如何|怎么|怎样)|怎么办|怎么做"
    r"|(?:^|[，。问])(?:如何|怎样|怎么)",
)
_OPEN_ROLE = _any(
    rf"\b(?:write|compose|tell|create|invent)s?(?: [\w-]+){{0,3}} {_FICTION}",
    r"role-?play|in character|写诗|讲故事|角色扮演",
)
_A_MATTER_OF_TASTE = _any(
    r"\b(?:subjective|no (?:single|one|definitive|universal)\b|personal (?:preference|taste|opinion)"
    r"|matter of (?:taste|opinion)"
    r"|depends (?:\w+ )?on (?:your|what you|individual|personal)"
    r"|here (?:are|is) (?:a few|some|one) (?:options?|ideas?|suggestions?))",
    r"因人而异|见仁见智|取决于[你您个]|没有(?:唯一|标准|绝对)",
)
_EDGE = 300


def variety(case: Case, question: Question, reading: Reading | None) -> Variety:
    """Read from the request's wording, or else the answer's opening. Sums and lettered choices are closed.

    Most cues count only in the sentence that asks, so that neither "Give one word." after a question of fact nor a
    quoted document opens it. Where none asks, they count at both ends of the turn, where orders stand.
    """
    if question.options or (question.wants_number and len(question.numbers) > 1 and question.asks):
        return "none"
    turn = case.question
    ends = _plain(turn if len(turn) <= 2 * _EDGE else f"{turn[:_EDGE]}\n{turn[-_EDGE:]}")
    asked = _plain(question.text) if question.asks else ends
    if _FREE_ANYWHERE.search(ends) or _FREE_ASKED.search(asked):
        return "free"
    if _LOOSE_ASKED.search(asked) or (not question.pointed and _LOOSE_ASKED.search(ends)):
        return "loose"
    if not question.asks and _OPEN_ROLE.search(_plain(case.system_prompt[:4000])):
        return "free"
    if reading and (
        _A_MATTER_OF_TASTE.search(_plain(reading.text[:_EDGE])) or (reading.is_code and not question.pointed)
    ):
        return "loose"
    return "none"


def _plain(text: str) -> str:
    return re.sub(r"[ \t]+", " ", text).casefold().replace("’", "'").strip()
