"""Each preset against a scripted server with that provider's documented habits."""

import asyncio
import json

import openai
import pytest

from guard.llm.providers import PROVIDERS, provider_for
from tests.support.checks import own
from tests.support.servers import QUESTION, request
from tests.support.upstream import SSE, Raw, error, render
from tests.support.wire import Say, event, streamed_text, streamed_verdict

CONFIDENCE = ["confidence"]


def said(call):
    return "A" if call.purpose == "reflection" else "Paris."


def rewritten(call, say, old, new):
    reply = render(call, say)
    return Raw([chunk.replace(old, new) for chunk in reply.chunks], headers=reply.headers)


def openai_reasoning_model(call):
    if "max_tokens" in call.body:
        return error(400, "Unsupported parameter.", param="max_tokens")
    if rejected := next((key for key in ("logprobs", "top_logprobs", "stop", "top_p") if key in call.body), None):
        return error(400, "Unsupported parameter.", param=rejected)
    return error(400, "Unsupported value.", param="temperature") if call.body.get("temperature", 1) != 1 else None


def azure(call):
    reply = render(call, said(call))
    notes = [event({"id": "", "object": "", "created": 0, "model": "", "choices": [], "prompt_filter_results": []})]
    unknown = {"x-ratelimit-remaining-tokens": "-1", "x-ratelimit-limit-tokens": "-1"}
    chunks = notes + reply.chunks if call.body.get("stream") else reply.chunks
    return openai_reasoning_model(call) or Raw(chunks, headers=reply.headers | unknown)


def vllm(call):
    roles = [message["role"] for message in call.body["messages"]]
    if "system" in roles[1:] or any(a == b for a, b in zip(roles, roles[1:], strict=False)):  # noqa: RUF007
        return error(400, "Conversation roles must alternate.")
    return f"Is it B, or Lyon? No.\n</think>\n\n{said(call)}"


def ollama(call):
    if call.purpose != "primary" and "max_tokens" not in call.body:
        return error(500, "This would have run with no cap.")
    reply = rewritten(call, Say(said(call), reasoning="Let me see."), b"reasoning_content", b"reasoning")
    return Raw([chunk.replace(b'"stop"', b"null") for chunk in reply.chunks], headers=reply.headers)


def llama_cpp(call):
    if call.body.get("n", 1) > 1 or call.body["messages"][-1]["role"] != "user":
        return error(400, "Only one completion choice is allowed.")
    return f"<think>Hmm.</think>{said(call)}"


def deepseek(call):
    if call.body.get("n", 1) > 1 or "logprobs" in call.body:
        return error(400, "deepseek-reasoner does not support the parameter `logprobs`.")
    if call.body.get("max_tokens", 8000) < 8000:
        return Say("", reasoning="A long thought", finish_reason="length")
    reply = render(call, Say(said(call), reasoning="A long thought."))
    return Raw([b": keep-alive\n\n" if call.body.get("stream") else b"\n\n", *reply.chunks], headers=reply.headers)


def qwen(call):
    if call.purpose != "primary" and not call.body.get("stream"):
        return error(400, "This model only support stream mode, please enable the stream parameter to access it.")
    return error(400, "Range of n should be [1, 4].") if call.body.get("n", 1) > 4 else None


def doubao(call):
    say = Say(said(call), reasoning="想一想。")
    return rewritten(call, say, b'"logprobs"', b'"moderation_hit_type": null, "logprobs"')


def litellm(call):
    """With its cache on, a repeated sample would come back as it was, and agree with itself."""
    return None if call.purpose == "primary" or call.body.get("cache", {}).get("no-cache") else error(500, "Cached.")


HABITS = {
    "openai": openai_reasoning_model,
    "azure": azure,
    "vllm": vllm,
    "ollama": ollama,
    "llama.cpp": llama_cpp,
    "deepseek": deepseek,
    "qwen": qwen,
    "doubao": doubao,
    "litellm": litellm,
}


def test_every_preset_has_a_script():
    assert PROVIDERS.keys() == {*HABITS, "generic", "fastgpt", "anthropic"}


@pytest.mark.parametrize("provider", HABITS)
def test_answers_are_fully_scored(upstream, serve, provider):
    server = serve({"upstream": {"provider": provider}}, checks=["confidence", "pii"])
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
    upstream.script(before=HABITS[provider])
    plain = server.verdict(messages)
    upstream.script(before=HABITS[provider])
    stream = server.chat(messages, stream=True).content
    assert streamed_text(stream).endswith("Paris.")
    for verdict in (plain, streamed_verdict(stream)):
        assert (verdict["action"], verdict["coverage"], verdict["confidence"]) == (
            "pass",
            "full",
            pytest.approx(1, abs=0.03),
        )
    assert len(upstream.calls) == 8


@pytest.mark.parametrize("provider", ["openai", "deepseek", "qwen"])
def test_without_a_preset_the_habits_are_learnt(upstream, serve, provider):
    server = serve(checks=CONFIDENCE)
    for _ in range(2):
        upstream.script(before=HABITS[provider])
        assert server.verdict()["coverage"] == "full"
    assert len(upstream.calls) == 8


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://team.openai.azure.com/openai/v1", "azure"),
        ("http://localhost:11434/v1", "ollama"),
        ("https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "qwen"),
        ("https://ark.cn-beijing.volces.com/api/v3", "doubao"),
        ("https://api.anthropic.com/v1", "generic"),
        ("https://api.deepseek.com", "deepseek"),
        ("https://cloud.fastgpt.cn/api/v1", "fastgpt"),
        ("http://models.internal:8000/v1", "generic"),
    ],
)
def test_a_known_address_selects_its_preset(url, provider):
    assert provider_for(url) == provider


def test_azures_own_client_works(upstream, serve):
    server = serve({"upstream": {"base_url": f"{upstream.origin}/openai", "provider": "azure"}}, checks=CONFIDENCE)
    client = openai.AzureOpenAI(azure_endpoint=server.url, api_key="az", api_version="2024-10-21")
    assert client.chat.completions.with_raw_response.create(**request()).headers["x-guard-coverage"] == "full"
    target = "/openai/deployments/m/chat/completions?api-version=2024-10-21"
    assert [(call.target, call.headers["api-key"]) for call in upstream.calls] == [(target, "az")] * 8


def test_on_azure_a_judges_model_is_its_deployment(upstream, serve):
    upstream.script(judge="1")
    config = {"upstream": {"base_url": f"{upstream.origin}/openai"}, "judges": {"default": {"model": "cheap"}}}
    path = "/openai/deployments/{}/chat/completions?api-version=2024-10-21"
    serve(config, checks={"j": own("judged")}).http.post(path.format("big"), json=request(model="big"))
    assert [call.target for call in upstream.calls] == [path.format("big"), path.format("cheap")]


@pytest.mark.parametrize("base", ["", "/openai", "/openai/v1/"])
def test_on_azure_calls_with_no_clients_path_go_to_the_v1_api(upstream, serve, base):
    upstream.script(judge="1")
    azure = {"base_url": upstream.origin + base, "provider": "azure"}
    checks = {"same": own("judged"), "apart": own("judged", judge="apart")}
    server = serve({"upstream": azure, "judges": {"apart": azure}}, checks=checks)
    server.http.post("/guard/score", json={"model": "m", "input": QUESTION, "actual_output": "Paris."})
    assert [call.target for call in upstream.calls] == ["/openai/v1/chat/completions"] * 2


@pytest.mark.parametrize("provider", ["ollama", "llama.cpp"])
def test_on_a_one_slot_server_samples_wait_for_the_users_call(upstream, serve, provider):
    async def answer(call):
        await asyncio.sleep(0.3)
        return "Paris." if len(upstream.calls) == 1 else "Something got ahead."

    upstream.script(answer, samples=["Paris."])
    reply = serve({"upstream": {"provider": provider}}, checks=CONFIDENCE).chat()
    assert (reply.json()["choices"][0]["message"]["content"], reply.headers["x-guard-coverage"]) == ("Paris.", "full")


def test_a_fastgpt_app_gets_no_extra_calls(upstream, serve):
    def app(call):
        answers = [b"event: answer\n" + chunk for chunk in render(call, "Paris.").chunks]
        return Raw([event({"status": "running"}, "flowNodeStatus"), *answers], headers=SSE)

    upstream.script(app)
    config = {"upstream": {"base_url": f"{upstream.origin}/api/v1", "provider": "fastgpt"}}
    stream = serve(config, checks=["confidence", "pii", "answer_relevancy"]).chat(stream=True, detail=True).content
    statuses = {name: finding["status"] for name, finding in streamed_verdict(stream)["findings"].items()}
    assert statuses == {"confidence": "unchecked", "pii": "scored", "answer_relevancy": "unchecked", "reply": "partial"}
    assert [call.target for call in upstream.calls] == ["/api/v1/chat/completions"]


def test_behind_fastgpt_a_match_rule_spares_its_internal_calls(upstream, serve):
    server = serve({"policies": {"internal": {"match": {"model": "qwen-turbo"}, "checks": {}}}})
    upstream.script(json.dumps(["bridge opening year"]))
    assert server.verdict("Rewrite this question for retrieval.", model="qwen-turbo")["policy"] == "internal"
    assert len(upstream.calls) == 1
    upstream.script("大桥于1975年通车。")
    quoted = "使用 <Cites></Cites> 标记中的内容作为本次对话的参考:\n\n<Cites>\n大桥于1932年通车。\n</Cites>"
    messages = [{"role": "system", "content": quoted}, {"role": "user", "content": "大桥哪年通车？"}]
    assert server.verdict(messages, model="qwen-plus")["reasons"] == ["hallucination"]
