"""Requests with many right answers, where samples that differ show no error."""

import re
from typing import Literal

from guard.checks.confidence.question import Question
from guard.checks.confidence.reading import Reading
from guard.core.case import Case

Variety = Literal["none", "loose", "free"]
FLOOR = 0.7

_CLAUSE = r"(?:^|[.!?:;,\n] ?)\s{0,4}(?:(?:please|now|just|and|then|ok|(?:can|could|would|will) you|help me|i (?:want|need|would like|'d like) you to|your (?:task|job) is to|let's),? ){0,3}"
_FICTION = (
    r"poem|poetry|haiku|limerick|sonnet|story|fable|tale|joke|pun|riddle|song|lyrics|rap|slogan|tagline|motto|"
    r"nickname|caption|toast|pick-?up line|fun fact|bedtime"
)
_OPEN = re.compile(
    "|".join(
        (
            # Small talk, and talk about the speakers themselves.
            r"^\W{0,4}(?:(?:hi|hello|hey|yo|hiya|howdy|greetings|good (?:morning|afternoon|evening|night|day)|thanks?"
            r"|cheers|bye|goodbye|see you|ok|okay|great|nice|cool|sorry|lol|test|ping)\b[\w ,'!.]{0,40}\W{0,4})$",
            r"\b(?:how are you|how(?:'s| is) (?:it going|your day)|what's up|who are you|what can you do"
            r"|about yourself|your (?:name|favou?rite|opinion|advice|thoughts)|do you (?:like|prefer|feel|recommend))\b",
            r"^i(?:'m| am| feel| had| have had| just| love| hate| miss)\b[^?\d]{0,200}$",
            # Writing, code and rewording.
            _CLAUSE + r"(?:write|compose|draft|create|generate|invent|imagine|pretend|brainstorm|design|devise|craft"
            r"|make (?:up|me|an?)|come up|think of|continue|rewrite|rephrase|paraphrase|reword|proofread|polish|edit"
            r"|improve|translate|summari[sz]e|implement|refactor|debug|fix|build|plan|outline|role-?play|act as|say"
            r"|suggest|recommend|propose|roll|flip|surprise me|greet|introduce yourself)\b"
            r"(?![^.?!\n]{0,50}\b(?:(?<!fictional )biography|wikipedia|encyclopedi\w+|history of|facts about)\b"
            r"(?![^.?!\n]{0,30}(?:made-up|fiction|imaginary))| (?:down )?the (?:name|number|year|date|capital|answer))",
            rf"\b(?:tell|give|sing|share|need|want)(?: me| us)? (?:an?|another|some|one|\d+)(?: [\w-]+){{0,3}} (?:{_FICTION})s?\b",
            # Any one of many.
            _CLAUSE + r"(?:name|list|give|pick|choose|select|provide|share|tell|show|mention|state)(?: me| us)?"
            r" (?:an?|any|one|another|some|several|two|three|four|five|six|ten|\d+)\b(?! of the following)",
            r"\b(?:at random|an? random|(?:an|some) (?:examples?|ideas?|ways?)|in my (?:\w+ ){0,2}(?:story|novel|game))\b",
            _CLAUSE + r"(?:what|who)(?:'s| is| are| would be) (?:some|one|an?(?= (?:[\w-]+ ){2}\w|"
            r" (?:good|great|nice|fun|cool|famous|popular|common|well|best|\w+ (?:that|who|which|for|to))\b))\b",
            # Advice and taste.
            r"\b(?:(?:should|shall) (?:i|we)|(?:i|we) should|how (?:do|can|could|would) (?:i|we)|^how to|what (?:can|could|do) (?:i|we)"
            r"|(?:any|some|need|me) (?:advice|tips|suggestions|recommendations)|(?:tips|ideas|recipes?) (?:for|on|to)"
            r"|would you (?:recommend|suggest|choose|pick|add|do|rather|like|say|want)|what do you think|what if)\b",
            r"\b(?:what|which|who|where)(?:'s| \w+){1,4} the (?:\w+ )?(?:best|worst|coolest|greatest|funniest|nicest|cutest"
            r"|tastiest|prettiest|hardest|easiest|safest|top|ideal|perfect|(?:most|least) (?:beautiful|interesting|fun"
            r"|important|overrated|underrated|delicious|useful|\w+-suited))\b(?![ -](?:sell|known|actor|actress|picture|director|scor))",
            # The same, in Chinese.
            r"^\W{0,4}(?:你好|您好|嗨|哈喽|早上好|早安|下午好|晚上好|晚安|谢谢|多谢|感谢|再见|拜拜|在吗|好的)[^?？\d]{0,8}[吗呀啊]?\W{0,4}$",
            r"你是谁|你叫什么|你好吗|你能做什么|介绍一下你|你最?喜欢|你觉得|你怎么看|^我(?:今天|最近|现在)?(?:好|很|有点|心情|感觉)[^?？\d]{0,60}$",
            r"(?:(?:^|[，。：！？\s请我你]|帮忙)(?:写(?![的了过出有下])|编(?![号剧者辑])|想[一几个]|起[一几个]|取[一几个]|生成|创作|创建|设计|制定|构思|撰写|起草|续写"
            r"|改写|重写|润色|翻译|总结|概括|实现|修复|扮演|想象|假装|推荐|建议)|(?:撰写|编写|创作|生成|创建|设计|制定|写)[一两三几][篇首个段封份句则条])(?![^。？]{0,20}(?:传记|生平))",
            r"[讲说来][一几]?[个段首则点][^。？]{0,10}(?:笑话|故事|诗|谜语|段子)|(?:说出?|列出|列举|举出?|给出|给我|选|挑|提供)[一两三四五几\d][个种位名本部些条款项]"
            r"|随[机便意](?!变量|事件|森林)|举例|[起取]个?名|有什么(?:好|建议|推荐|办法|方法|技巧)|我[^。？]{0,8}(?:该|如何|怎么|怎样)|怎么办|怎么做|^(?:如何|怎样|怎么)"
            r"|最(?:好[看吃玩听用的]|值得|适合|有趣|美)",
        )
    )
)
_OPEN_ROLE = re.compile(
    rf"\b(?:write|compose|tell|create|invent)s?(?: [\w-]+){{0,3}} (?:{_FICTION}|stories)s?\b|role-?play|in character|写诗|讲故事|角色扮演"
)
_EDGE = 600


def variety(case: Case, question: Question, reading: Reading | None) -> Variety:
    if (question.wants_number and len(question.numbers) > 1) or question.options:
        return "none"
    text = case.question
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    text = re.sub(r"[ \t]+", " ", text).casefold().replace("’", "'").strip()
    if _OPEN.search(text):
        return "free"
    return (
        "free" if not re.search("[?？]", text) and _OPEN_ROLE.search(case.system_prompt[:4000].casefold()) else "none"
    )
