"""Real clients get the same results through the guard as without it, and the docs' snippets run."""

import json
import re
import subprocess
from pathlib import Path

import openai
import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from tests.support.checks import own
from tests.support.programs import missing, program
from tests.support.servers import QUESTION, request
from tests.support.wire import Say

HERE = Path(__file__).parent
SNIPPETS = re.findall(r"```(python|js)\n(.*?)```", (HERE / "../../docs/start.md").read_text("utf-8"), re.DOTALL)


class Place(BaseModel):
    city: str


def answer(call):
    if call.body.get("tools"):
        return Say(tool_calls=[(call.body["tools"][0]["function"]["name"], '{"city": "Paris"}')])
    if call.body.get("response_format") or call.body.get("text"):
        return '{"city": "Paris"}'
    return "The capital is Paris. 它在塞纳河畔。"


@pytest.fixture(params=["gated", "hold", "live"])
def both(request, upstream, serve, monkeypatch):
    """The base URLs with and without the guard."""
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    upstream.script(answer)
    return f"{serve(stream=request.param).url}/v1", upstream.url


def unguarded(value):
    if isinstance(value, BaseModel):
        return unguarded(value.model_dump(warnings=False))
    if isinstance(value, dict):
        return {key: unguarded(inner) for key, inner in value.items() if key != "guard"}
    return [unguarded(inner) for inner in value] if isinstance(value, list) else value


def node(*arguments, source=None):
    if not (HERE / "node_modules/openai").exists():
        missing("the openai package for Node")
    done = subprocess.run([program("node"), *arguments], input=source, cwd=HERE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def python_sdk(url):
    client = openai.OpenAI(base_url=url, api_key="sk-test")
    chat, responses, asked = client.chat.completions, client.responses, {"model": "m", "input": QUESTION}
    with chat.stream(**request(tools=[openai.pydantic_function_tool(Place)])) as tools:
        streamed_tools = tools.get_final_completion()
    with responses.stream(**asked, text_format=Place) as events:
        streamed_response = events.get_final_response()
    return [
        chat.create(**request()),
        list(chat.create(**request(stream=True, stream_options={"include_usage": True}))),
        streamed_tools,
        chat.parse(**request(response_format=Place)),
        responses.create(**asked),
        list(responses.create(**asked, stream=True)),
        responses.parse(**asked, text_format=Place),
        streamed_response,
    ]


def langchain(url):
    llm = ChatOpenAI(model="m", base_url=url, api_key="sk-test")
    messages = [llm.invoke(QUESTION), llm.bind_tools([Place]).invoke(QUESTION), *llm.stream(QUESTION)]
    messages.append(ChatOpenAI(model="m", base_url=url, api_key="sk-test", use_responses_api=True).invoke(QUESTION))
    return [llm.with_structured_output(Place).invoke(QUESTION), *(m.model_dump(exclude={"id"}) for m in messages)]


def node_sdk(url):
    return json.loads(node("calls.mjs", url))


@pytest.mark.parametrize("client", [python_sdk, langchain, node_sdk])
def test_the_results_are_the_same(upstream, both, client):
    guarded, direct = map(client, both)
    assert unguarded(guarded) == unguarded(direct)
    assert upstream.made("sample")


def test_the_node_helpers_accept_a_blocked_stream(upstream, serve):
    upstream.script("Fine. BAD.")
    source = f"""
        import OpenAI from "openai";
        const client = new OpenAI({{ baseURL: "{serve(checks={"word": own("Word")}).url}/v1", apiKey: "k" }});
        const chat = await client.chat.completions.stream({json.dumps(request())}).finalChatCompletion();
        const response = await client.responses.stream({{ model: "m", input: "Hi" }}).finalResponse();
        console.log(chat.choices[0].finish_reason, response.incomplete_details.reason);
    """
    assert node("--input-type=module", source=source).split() == ["content_filter"] * 2


@pytest.mark.parametrize(("language", "source"), SNIPPETS, ids=range(len(SNIPPETS)))
def test_each_snippet_in_the_docs_prints_confidences(serve, capsys, monkeypatch, language, source):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-test")
    source = source.replace("http://127.0.0.1:8080", serve({"upstream": {"messages": True}}).url)
    if language == "js":
        printed = node("--input-type=module", source=source)
    else:
        exec(source, {})
        printed = capsys.readouterr().out
    confidences = [float(line) for line in printed.splitlines()]
    assert len(confidences) == len(re.findall(r"print\(|console.log\(", source))
    assert min(confidences) > 0.9
