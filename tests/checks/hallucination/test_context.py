import pytest

from guard.checks.hallucination.context import find_context
from guard.core.case import Case, ToolCall

FACT = "The bridge opened in 1932."
FACT_ZH = "大桥于1932年通车。"


def found(role: str, content: object) -> list[str]:
    return find_context(Case(input=[{"role": role, "content": content}, {"role": "user", "content": "When?"}]))


def test_explicit_context_wins_in_order():
    messages = [{"role": "tool", "content": "from a tool"}]
    assert find_context(Case(input=messages, retrieval_context=["a", " ", "a"], context=["b"])) == ["a"]
    assert find_context(Case(input=messages, retrieval_context=[], context=["b"])) == ["b"]
    assert find_context(Case(input=messages)) == ["from a tool"]


def test_tool_results_in_every_shape():
    assert found("tool", [{"type": "text", "text": FACT}]) == [FACT]
    assert found("function", FACT) == [FACT]
    assert found("tool", {"年": 1932}) == ['{"年": 1932}']
    assert found("tool", None) == []
    assert find_context(Case(input="When?", tools_called=[ToolCall(name="look", output=[1932])])) == ["[1932]"]


@pytest.mark.parametrize("role", ["system", "user"])
@pytest.mark.parametrize(
    "template",
    [
        "Answer briefly.\n<context>\n{}\n</context>\nWhen did it open?",
        "Read what is in <context></context> tags.\n<context>{}</context>",
        "Read what is in <context> tags.\n<context>{}</context>",
        '<documents><document index="1"><document_content>{}</document_content></document></documents>',
        'Summarise this.\n"""\n{}\n"""',
        "Use the following text.\n```\n{}\n```\nWhen?",
        "Context: {}\n\nQuestion: When did it open?\nAnswer:",
        "Context:\r\n{}\r\n\r\nQuestion: When did it open?",
        "Question: When?\nContext: {}\nAnswer:",
        "Be brief.\n\n## Retrieved documents\n{}\n\n## Instructions\nBe kind.",
        "Context information is below.\n-----\n{}\n-----\nAnswer the query.\nQuery: When?",
        "Use the following pieces of context to answer. If you don't know, say so.\n\n{}\n\nQuestion: When?",
        "Summarize the following article:\n{}",
        "--- BEGIN DOCUMENT ---\n{}\n--- END DOCUMENT ---\nWhen?",
        "Document 1 (title: Bridge): {}",
        "Answer from the context.\n\n{}",
        "【已知信息】{}\n【问题】大桥何时通车？",
        "请根据资料回答。\n参考资料：{}\n问题：何时通车？",
        "请根据以下内容回答问题：\n{}",
    ],
)
@pytest.mark.parametrize("fact", [FACT, FACT_ZH])
def test_delimited_documents(role, template, fact):
    assert found(role, template.format(fact)) == [fact]


def test_facts_in_a_system_prompt_need_no_delimiter():
    prompt = "You are Acme's support bot. Be polite. Refunds are accepted within 30 days. Shipping costs $5."
    assert found("system", prompt) == ["Refunds are accepted within 30 days.\nShipping costs $5."]


@pytest.mark.parametrize("prompt", ["{}", "You are a guide.\n\nVisitor handbook:\n{}", "你是客服。\n产品信息：\n{}"])
def test_one_fact_counts_where_it_stands_alone_or_under_a_title(prompt):
    assert found("system", prompt.format(FACT)) == [FACT]


def test_loose_context_can_be_left_out():
    messages = [
        {"role": "system", "content": "Refunds take 30 days. Shipping costs $5."},
        {"role": "tool", "content": "old"},
        {"role": "user", "content": "And now?"},
        {"role": "tool", "content": "new"},
    ]
    assert len(find_context(Case(input=messages))) == 3
    assert find_context(Case(input=messages), loose=False) == ["new"]


def test_a_document_of_questions_and_answers_stays_whole():
    faq = "Question: Is it free?\nAnswer: Yes.\nQuestion: Is it open?\nAnswer: Daily."
    assert found("system", f"FAQ:\n{faq}") == [faq]


@pytest.mark.parametrize(
    "prompt",
    [
        "You are a helpful assistant.",
        "You are Max, a cheerful pirate. Speak in rhyme. Keep answers under 100 words. Today is 3 May 2026.",
        "You are a tutor.\n\nRules:\n1. Never give the answer.\n2. Ask 1 question at a time.\n3. Be kind.",
        "You are Aria, a 25-year-old barista. Aria loves jazz. She has 2 cats. She was born in 1999.",
        "You are a coding assistant. The user runs Python 3.12 on Ubuntu 22.04. Responses should be under 200 words.",
        "Context: You are helping a child with homework.",
        'Reply in this form:\n```json\n{"answer": "text", "score": 1}\n```',
        "你是一个乐于助人的客服。请用中文回答，不要超过100字。",
    ],
)
def test_a_persona_is_not_evidence(prompt):
    assert found("system", prompt) == []


@pytest.mark.parametrize(
    "turn",
    [
        "The bridge opened in 1975, right?",
        "Context: I am new to Python.\nQuestion: What is a list?",
        'Fix this.\n```python\ndef f():\n    """Return one."""\n    return 2\n```',
        'def f():\n    """Return one."""\n    return 2\nWhy is it wrong?',
        "Why does this fail?\n```html\n<article>Hello</article>\n```",
        "Give me the following information: the capital of France.",
        "请提供以下信息：法国的首都和人口。",
        'Continue the story.\n"""\nOnce there was a bridge.\n"""',
        "What does the <context> tag do?",
    ],
)
def test_a_users_own_words_and_code_are_not_documents(turn):
    assert found("user", turn) == []


def test_earlier_answers_are_not_evidence():
    assert found("assistant", f"<context>{FACT}</context>") == []
