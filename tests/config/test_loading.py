import re

import pytest
import yaml

from guard import Guard, GuardError
from guard.config import load_config
from guard.config.loading import ConfigFile
from guard.config.policies import require_online

TEXT = "upstream:\n  base_url: http://a.invalid/v1\n  sampling: off\npolicies:\n  default:\n    block_message: 已拦截\n"


def policy(**keys):
    return load_config({"policies": {"default": keys}}).build_policies()["default"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_file_as_editors_save_it(tmp_path, encoding, newline):
    (path := tmp_path / "guard.yaml").write_text(TEXT, encoding, newline=newline)
    config = load_config(path)
    assert (config.upstream.sampling, config.policies["default"].block_message) == ("off", "已拦截")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.encode("gbk"), "save it as UTF-8"),
        (b"upstream:\n\tbase_url: x", "line 2"),
        (b"policies: {}\npolicies: {}", "line 2: the key policies is repeated"),
        (b"limits: {json_depth: 0x_}", "line 1: not a valid number"),
        ("upstream:\n  model:\xa0m\n  sampling: off".encode(), "line 2: replace U+00A0 (no-break space)"),
        ("unguarded:\xa0refuse".encode(), "line 1: replace U+00A0"),
        ("upstream:\n\xa0\xa0model: m".encode(), "line 2: replace U+00A0"),
        ("upstream: {model: m\u3000}".encode(), "line 1: replace U+3000"),
        (b"just words", "must hold keys"),
        (b"upstrem: {}", "upstrem: unknown key"),
        (b"upstream: {base_url: localhost:8000}", "upstream.base_url: must start with http"),
        (b"upstream: {api_key_env: UNSET_KEY}", "UNSET_KEY"),
        (b"clients: [{key_env: K, policies: [nope]}]", "no policy is named nope"),
        (b"policies: {lax: {match: {}}}", "policies.lax.match: needs a model, system_prompt or header"),
        (b"policies: {lax: {match: {system_prompt: [Classify, '']}}}", "none may be empty"),
        (b"policies: {lax: {match: {model: [], system_prompt: Classify}}}", "none may be empty"),
        (b"policies: {default: {checks: {toxcity: }}}", "unknown check type 'toxcity'"),
        (b"policies: {default: {checks: {confidence: {kk: 5}}}}", "policies.default.checks.confidence.kk: unknown key"),
        (b"policies: {default: {checks: {confidence: {flag_below: 60}}}}", "flag_below"),
        (b"policies: {default: {checks: {confidence: {judge: nope}}}}", "no judge is named nope"),
        (b"policies: {default: {stream: gated, checks: {confidence: {block_below: 0.2}}}}", "use hold or auto"),
        (b"policies: {default: {checks: [contextual_recall]}}", "contextual_recall needs expected_output"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, text, message):
    (path := tmp_path / "guard.yaml").write_bytes(text)
    with pytest.raises(GuardError, match=re.escape(message)) as caught:
        require_online(Guard.from_config(path).policies)
    assert "\n" not in str(caught.value)


def test_what_looks_like_a_date_is_text(tmp_path):
    (path := tmp_path / "guard.yaml").write_text("upstream: {model: 2026-02-30, extra_body: {version: 2024-10-21}}")
    upstream = load_config(path).upstream
    assert (upstream.model, upstream.extra_body) == ("2026-02-30", {"version": "2024-10-21"})


def test_flags_override_the_environment_which_overrides_the_file(monkeypatch):
    file = yaml.safe_load(TEXT)
    monkeypatch.setenv("GUARD_UPSTREAM__BASE_URL", "http://b.invalid")
    monkeypatch.setenv("GUARD_POLICIES__DEFAULT__CHECKS__CONFIDENCE__K", "3")
    config = load_config(file)
    assert (config.upstream.base_url, config.upstream.sampling) == ("http://b.invalid", "off")
    rules = config.build_policies()["default"].policy.rules
    assert (list(rules), rules["confidence"].check.k) == (["confidence", "toxicity", "hallucination"], 3)
    assert load_config(file, upstream="http://c.invalid").upstream.base_url == "http://c.invalid"
    monkeypatch.setenv("GUARD_UPSTREM__BASE_URL", "x")
    with pytest.raises(GuardError, match="GUARD_UPSTREM__BASE_URL"):
        load_config(file)


def test_a_variable_reaches_a_name_that_it_cannot_spell(monkeypatch):
    monkeypatch.setenv("GUARD_POLICIES__MEDICAL_EU__ON_FAILURE", "block")
    monkeypatch.setenv("GUARD_POLICIES__Medical_EU__CHECKS__LEAKS__REDACT", "true")
    monkeypatch.setenv("GUARD_JUDGES__CHEAP__MODEL", "small")
    medical = {"checks": {"Leaks": {"type": "pii"}}}
    config = load_config({"policies": {"Medical-EU": medical}, "judges": {"Cheap": {"model": "large"}}})
    assert {name: judge.model for name, judge in config.judges.items()} == {"Cheap": "small"}
    policies = config.build_policies()
    assert list(policies) == ["default", "Medical-EU"]
    changed = policies["Medical-EU"].policy
    assert (changed.on_failure, changed.rules["Leaks"].redact) == ("block", True)
    with pytest.raises(GuardError, match="cannot tell Medical-EU from medical_eu"):
        load_config({"policies": {"Medical-EU": {}, "medical_eu": {}}})


def test_a_misspelt_variable_makes_no_new_policy(monkeypatch):
    monkeypatch.setenv("GUARD_POLICIES", '{"Strict": {"on_failure": "block"}}')
    assert load_config().policies["Strict"].on_failure == "block"
    monkeypatch.setenv("GUARD_POLICIES__DEFUALT__MODE", "shadow")
    with pytest.raises(GuardError, match="GUARD_POLICIES__DEFUALT__MODE: no policy is named defualt"):
        load_config()


@pytest.mark.parametrize(
    ("keys", "stream"),
    [
        ({}, "gated"),
        ({"on_failure": "block"}, "hold"),
        ({"checks": {"confidence": {"block_below": 0.2}}}, "hold"),
        ({"checks": {"confidence": {"repair": True}}}, "hold"),
    ],
)
def test_auto_holds_only_when_a_whole_answer_is_at_stake(keys, stream):
    assert policy(**keys).stream == stream


@pytest.mark.parametrize(
    ("entry", "part", "message"),
    [
        ({"type": "confidence"}, "consistancy", "parts.consistancy: unknown part; this check has consistency"),
        ({"type": "confidence", "profile": "quick"}, "consistency", "unknown part"),
        ({"type": "confidence"}, "probability", "needs a calibration file"),
        ({"type": "hallucination"}, "contradictions", "this check has contradicted, unsupported"),
        ({"type": "pii"}, "email", "this check has none"),
    ],
)
def test_a_threshold_on_a_part_that_never_comes_is_refused(entry, part, message):
    with pytest.raises(GuardError, match=message):
        policy(checks={"c": {**entry, "parts": {part: {"block_below": 0.4}}}})


@pytest.mark.parametrize(
    ("kind", "part"),
    [("confidence", "field:pay.items[0]"), ("summarization", "coverage"), ("tests.support.checks:fixed", "any")],
)
def test_parts_that_a_check_may_give_are_accepted(kind, part):
    assert policy(checks={"c": {"type": kind, "parts": {part: {"block_below": 0.4}}}}).stream == "hold"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *[(text, "is empty") for text in ("", "\r\n", "\ufeff", "# upstream:\n", "---\n", "{}")],
        (TEXT.partition("policies:")[0], "names no policy"),
        (TEXT.partition("  default:")[0], "names no policy"),
    ],
)
def test_a_file_that_has_lost_its_policies_is_not_read_as_the_defaults(tmp_path, text, cause):
    (path := tmp_path / "guard.yaml").write_text(TEXT, "utf-8")
    (file := ConfigFile(path)).load()
    path.write_text(text, "utf-8")
    with pytest.raises(GuardError, match=cause) as caught:
        file.load()
    path.write_text(str(caught.value).split("`")[-2])
    assert file.load().policies == load_config().policies


def test_a_file_that_starts_empty_gives_the_defaults_and_says_so(tmp_path, caplog):
    (path := tmp_path / "guard.yaml").write_text("# Nothing yet.\n")
    file = ConfigFile(path)
    assert file.load().policies == file.load().policies == load_config().policies
    assert "guard.yaml holds no settings" in caplog.text
