import re

import pytest

from guard import Guard, GuardError
from guard.proxy import create_app

MASK = {"type": "pii", "mask": True}


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ({"stream": "live", "on_flag": {"notice": True}}, "on_flag.notice: a live stream"),
        ({"stream": "live", "on_flag": {"tool_calls": "withhold"}}, "on_flag.tool_calls: a live stream"),
        ({"stream": "live", "on_flag": {"retry_with": "default"}}, "on_flag.retry_with: a live stream"),
        ({"stream": "gated", "on_flag": {"retry_with": "default"}}, "stream: on_flag.retry_with can replace"),
        ({"wait_for_verdict": False, "on_flag": {"notice": True}}, "on_flag.notice: needs the verdict"),
        ({"on_flag": {"retry_with": "big"}}, "on_flag.retry_with: no judge is named big"),
        ({"on_flag": {"tool_calls": "drop"}}, "on_flag.tool_calls: Input should be 'withhold'"),
        ({"on_flag": {"notise": True}}, "on_flag.notise: unknown key"),
        ({"input_checks": ["confidence"]}, "input_checks.confidence: confidence judges an answer"),
        ({"input_checks": {"harm": {"judge": "big"}}}, "input_checks.harm: no judge is named big"),
        ({"input_checks": {"pii": {"redact": True}}}, "input_checks.pii.redact: input is not redacted"),
        ({"input_checks": {"pii": {"restore_in_tools": "mail"}}}, "input_checks.pii.restore_in_tools: needs mask"),
        ({"input_checks": {"pii": {"mask": True, "block_above": 0.5}}}, "input_checks.pii.block_above: unknown key"),
        ({"input_checks": {"a": MASK, "b": MASK}}, "input_checks.b.mask: only one check"),
        ({"input_checks": {"toxicity": {"mask": True}}}, "input_checks.toxicity.mask: unknown key"),
        ({"input_checks": {"classifier": {"model": "acme/x"}}}, "input_checks.classifier.labels: Field required"),
        ({"checks": {"pii": {"mask": True}}}, "checks.pii.mask: unknown key"),
        ({"match": {"header": {"X-Channel": []}}}, "match: needs a model, system_prompt or header"),
    ],
)
def test_a_bad_policy_is_refused_by_name(policy, message):
    with pytest.raises(GuardError, match=re.escape(f"policies.default.{message}")):
        Guard.from_config({"policies": {"default": {"checks": {}} | policy}})


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"clients": [{"key_env": "WORD", "policy": "nope"}]}, "clients.0.policy: no policy"),
        ({"clients": [{"key_env": "WORD", "name": "my shop"}]}, "clients.0.name: a name goes in headers"),
        ({"clients": [{"key_env": "WORD", "budget": {"tokens": 1}}]}, "clients.0.budget.tokens: unknown key"),
        ({"webhooks": [{"url_env": "UNSET_URL"}]}, "UNSET_URL"),
        ({"webhooks": [{"url_env": "WORD"}]}, "webhooks.0.url_env: that variable must hold"),
        ({"webhooks": [{"url_env": "NO_HOST"}]}, "webhooks.0.url_env: that variable must hold"),
        ({"webhooks": [{"url_env": "URL", "format": "teams"}]}, "webhooks.0.format"),
        ({"webhooks": [{"url_env": "URL", "actions": ["pass"]}]}, "webhooks.0.actions"),
        ({"webhooks": [{"url_env": "URL", "secret_env": "WORD"}]}, "webhooks.0.secret_env: what follows whsec_"),
    ],
)
def test_a_bad_client_or_webhook_is_refused_by_name(monkeypatch, upstream, config, message):
    for name, value in {"WORD": "whsec_!", "URL": upstream.origin, "NO_HOST": "https://"}.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(GuardError, match=re.escape(message)):
        create_app(config | {"store": {"enabled": False}})


@pytest.mark.parametrize("keys", [{"sampling": "off"}, {"provider": "fastgpt"}])
def test_a_retry_that_could_never_be_made_is_refused(upstream, keys):
    policy = {"checks": {}, "on_flag": {"retry_with": "big"}}
    config = {"upstream": {"base_url": upstream.url} | keys, "policies": {"default": policy}}
    with pytest.raises(GuardError, match=r"on_flag\.retry_with: upstream\.sampling is off"):
        Guard.from_config(config | {"judges": {"big": {"model": "big"}}})
    assert Guard.from_config(config | {"judges": {"big": {"base_url": upstream.url}}}).policies
