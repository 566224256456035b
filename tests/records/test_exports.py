"""Other tools' exports. The shapes are those that Ragas 0.4, DeepEval 4 and LangSmith's SDK write."""

import csv
import json
import re
import shlex

import pytest

from guard.core.case import Case, ToolCall
from guard.core.errors import GuardError
from guard.evaluate.cases import MAPPABLE, read_cases
from guard.records.files import parse_map

Q, A, GOLD, PASSAGES = "When is the ferry?", "At nine.", "At ten.", ["It leaves at ten.", "It costs $4."]
USER, BOT = {"role": "user", "content": Q}, {"role": "assistant", "content": A}
RAG = Case(input=Q, actual_output=A, retrieval_context=PASSAGES, expected_output=GOLD)
CHAT = Case(input=[USER], actual_output=A)
OWN = RAG.model_dump(exclude_defaults=True)
CAMEL = {"input": Q, "actualOutput": A, "expectedOutput": GOLD, "retrievalContext": PASSAGES, "success": False}


@pytest.fixture(params=["jsonl", "csv"])
def read(request, tmp_path):
    """Reads records from JSON, and from CSV with Python's own spelling of lists, as Ragas and pandas write it."""

    def read(*records, columns=(), split=None):
        path = tmp_path / f"cases.{request.param}"
        with path.open("w", encoding="utf-8", newline="") as file:
            if request.param == "csv":
                csv.writer(file).writerows([records[0], *(record.values() for record in records)])
            else:
                file.writelines(f"{json.dumps(record)}\n" for record in records)
        return read_cases(path, mapping=parse_map(columns, MAPPABLE), split=split)

    return read


AS_THEY_ARE = {
    "ragas": ({"user_input": Q, "retrieved_contexts": PASSAGES, "response": A, "reference": GOLD}, RAG),
    "ragas 0.1": ({"question": Q, "contexts": PASSAGES, "answer": A, "ground_truths": [GOLD]}, RAG),
    "ragas, mixed": ({"question": Q, "retrieved_contexts": PASSAGES, "answer": A, "ground_truth": GOLD}, RAG),
    "ragas, scored": ({"user_input": Q, "response": A, "answer_relevancy": 0.5}, Case(input=Q, actual_output=A)),
    "deepeval": (CAMEL | {"source_file": None, "toolsCalled": None}, RAG),
    "deepeval, sources": (
        OWN | {"retrieval_context": [f"deepeval_source=a.pdf,deepeval_context={text}" for text in PASSAGES]},
        RAG,
    ),
    "deepeval, turns": (
        {"scenario": "A trip", "turns": [USER | {"user_id": None}, BOT | {"retrieval_context": PASSAGES}]},
        Case(input=[USER], actual_output=A, retrieval_context=PASSAGES),
    ),
    "langchain": (OWN | {"retrieval_context": [{"page_content": text, "metadata": {}} for text in PASSAGES]}, RAG),
    "openai": ({"messages": [USER, BOT | {"weight": 1}]}, CHAT),
    "openai, typed": ({"messages": [USER | {"role": "Human"}, BOT | {"role": "Assistant "}]}, CHAT),
    "openai, answer repeated": ({"messages": [USER, BOT], "response": A}, CHAT),
    "openai, logged": ({"input": {"messages": [USER]}, "response": {"choices": [{"message": BOT}]}}, CHAT),
    "langfuse": ({"id": "t1", "input": [USER], "output": BOT}, CHAT),
    "chinese": ({"问题": Q, "回答": A, "标准答案": GOLD, "上下文": PASSAGES}, RAG),
}


@pytest.mark.parametrize("name", AS_THEY_ARE)
def test_an_export_is_read_as_it_is(read, name):
    record, case = AS_THEY_ARE[name]
    (entry,) = read(record)
    assert (entry.case, entry.notes) == (case, ())


@pytest.mark.parametrize("wrap", [dict, lambda run: {"testRunData": run}])
def test_a_deepeval_test_run_is_read(tmp_path, wrap):
    run = {"testCases": [CAMEL], "conversationalTestCases": [{"turns": [USER, BOT]}], "metricsScores": [{"metric": 1}]}
    (path := tmp_path / "run.json").write_text(json.dumps(wrap(run), indent=2))
    assert [entry.case for entry in read_cases(path)] == [RAG, CHAT]


def test_a_fine_tuning_example_that_ends_in_a_call(read):
    call = {"id": "c", "type": "function", "function": {"name": "times", "arguments": '{"day": 1}'}}
    earlier = [USER, BOT, USER]
    (entry,) = read({"messages": [*earlier, {"role": "assistant", "tool_calls": [call]}], "tools": [{"type": "f"}]})
    called = [ToolCall(name="times", input_parameters={"day": 1})]
    assert entry.case == Case(input=earlier, tools_called=called, tools=[{"type": "f"}])


def test_a_ragas_conversation_keeps_its_calls_and_results(read):
    call = {"name": "times", "args": {"day": 1}}
    turns = [("human", Q), ("ai", ""), ("tool", "10:00"), ("ai", A), ("human", "Thanks")]
    messages = [{"content": content, "type": kind} for kind, content in turns]
    messages[1]["tool_calls"] = [call]
    (entry,) = read({"user_input": messages, "reference_tool_calls": [call]})
    asked, calling, result = entry.case.input
    assert (asked, entry.case.actual_output) == (USER, A)
    assert result == {"role": "tool", "content": "10:00", "tool_call_id": calling["tool_calls"][0]["id"]}
    assert entry.case.tools_called == entry.case.expected_tools == [ToolCall.model_validate(call)]
    assert "goes on after its last assistant turn" in entry.notes[0]


def test_an_input_that_awaits_its_answer_is_not_cut_back_to_an_earlier_one(read):
    with pytest.raises(GuardError, match="has no actual_output"):
        read({"input": [USER, BOT, USER]})


def test_passages_joined_by_bars_get_a_note_and_can_be_split(read):
    record = OWN | {"retrieval_context": "|".join(PASSAGES)}
    (whole,), (divided,) = read(record), read(record, split="|")
    assert len(whole.case.retrieval_context) == 1
    assert "--split '|'" in whole.notes[0]
    assert (divided.case, divided.notes) == (RAG, ())
    assert not read(OWN | {"context": "| Day | Time |\n| Mon | 10 |"})[0].notes


NEED_A_MAP = {
    "langsmith": {"inputs": {"question": Q, "docs": PASSAGES}, "outputs": {"answer": A}, "reference": {"answer": GOLD}},
    "langsmith, flat": {"inputs.question": Q, "inputs.docs": PASSAGES, "outputs.answer": A, "reference.answer": GOLD},
    "own names": {"Prompt": Q, "Model reply": A, "Gold answer": GOLD, "Passages": PASSAGES},
    "chinese": {"用户提问": Q, "模型回复": A, "期望回答": GOLD, "检索结果": PASSAGES},
    "answer is gold": {"question": Q, "answer": GOLD, "response": A, "contexts": PASSAGES},
    "answer is gold, in chinese": {"问题": Q, "答案": GOLD, "模型回答": A, "上下文": PASSAGES},
    "answer is gold, own name": {"question": Q, "answer": GOLD, "llm_output": A, "contexts": PASSAGES},
}


@pytest.mark.parametrize("name", NEED_A_MAP)
def test_the_flags_that_a_refusal_suggests_read_the_file(read, name):
    with pytest.raises(GuardError) as refusal:
        read(NEED_A_MAP[name])
    flags = shlex.split(str(refusal.value).partition("as in ")[2])
    (entry,) = read(NEED_A_MAP[name], columns=flags[1::2])
    assert (entry.case, entry.notes) == (RAG, ())


def test_a_lone_record_made_of_lists_is_no_file_of_columns(read):
    (entry,) = read({"messages": [USER, BOT], "docs": PASSAGES}, columns=["retrieval_context=docs"])
    assert entry.case == Case(input=[USER], actual_output=A, retrieval_context=PASSAGES)


def test_a_path_reaches_into_lists_and_may_be_missing_from_a_record(read):
    reply = {"choices": [{"text": "No"}, {"text": A}], "hits": [{"text": text} for text in PASSAGES]}
    columns = ["id=Key", "input=q", "actual_output=r.choices.-1.text", "Retrieval Context=r.hits.text"]
    whole, errored = read({"key": "k", "q": Q, "r": reply}, {"key": "l", "q": Q, "r": {"error": 1}}, columns=columns)
    assert (whole.name, whole.case) == ("k", Case(input=Q, actual_output=A, retrieval_context=PASSAGES))
    assert errored.case == Case(input=Q)


@pytest.mark.parametrize(
    ("record", "columns", "words"),
    [
        (OWN, ["context=meta.docs"], "has meta.docs; the first has input, actual_output"),
        ({"messages": [USER, BOT, USER, BOT | {"role": "bot"}]}, [], "a message has the role bot"),
        (OWN, ["input=a", "input=b"], "names input twice"),
        ({"messages": [USER, BOT], "answer": GOLD}, [], "either answer or the last turn of messages"),
        ({"input": Q, "out": {"n": 1, "answer": A}}, ["actual_output=out.n.answer"], "the first has input, out.n"),
    ],
)
def test_a_mistake_is_named(read, record, columns, words):
    with pytest.raises(GuardError, match=re.escape(words)):
        read(record, columns=columns)


@pytest.mark.parametrize(
    ("record", "flag"),
    [
        ({"input": {"day": 1, "query": Q}, "output": A}, "--map input=input.query"),
        ({"input": Q, "output": {"answer": A}}, "--map actual_output=output.answer"),
        (OWN | {"retrieval_context": [{"id": 1, "text": "a"}]}, "--map retrieval_context=retrieval_context.text"),
    ],
)
def test_an_object_where_text_should_be_is_refused_in_plain_words(tmp_path, record, flag):
    (path := tmp_path / "cases.jsonl").write_text(json.dumps(record))
    with pytest.raises(GuardError, match=f"holds an object with .* {flag}$"):
        read_cases(path)


def test_columns_that_only_resemble_fields_are_the_users_own(read):
    own = {"response_time": "2 s", "answer_correct": "yes", "ground_truth": {"spans": []}, "source": "wiki"}
    (entry,) = read({"question": Q, "answer": A, **own})
    assert (entry.case, set(entry.columns), entry.notes) == (Case(input=Q, actual_output=A), set(own), ())
