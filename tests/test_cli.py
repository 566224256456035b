import re
import socket

import pytest
import yaml
from typer.testing import CliRunner

from guard.cli import app
from guard.core.errors import GuardError
from tests.support.servers import command
from tests.support.upstream import Raw, error


def test_bad_input_is_one_line_and_exit_code_2(tmp_path):
    (tmp_path / "typo.yaml").write_text("upstrem: {}")
    (tmp_path / "held.yaml").write_text("upstream: {base_url: 'http://127.0.0.1:1', api_key_env: HELD}")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, cause in [
            (["--config", "typo.yaml"], "upstrem: unknown key"),
            (["--port", taken.getsockname()[1]], "cannot listen"),
            (["--config", "held.yaml", "--host", "0.0.0.0"], "needs `clients`"),
        ]:
            result = command("serve", *arguments, cwd=tmp_path, env={"HELD": "sk-1"})
            assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
            assert cause in result.stderr


@pytest.fixture
def guard(tmp_path):
    def run(name, config, *arguments):
        (path := tmp_path / "guard.yaml").write_text(yaml.safe_dump(config))
        return CliRunner().invoke(app, [name, "--config", str(path), *arguments], catch_exceptions=False)

    return run


def test_doctor_projects_calls_and_tokens(upstream, guard):
    half = {"checks": {"confidence": {"sample_rate": 0.5}}}
    config = {"policies": {"half": half, "local": {"checks": ["pii"]}}, "budget": {"tokens_per_minute": 1000}}
    result = guard("doctor", config, "--upstream", upstream.url, "--rps", "10")
    assert result.exit_code == 0
    for line in (
        "up to 7 extra calls (5 sample, 2 reflection)",
        "70 extra calls a second",
        "35 extra calls a second",
        "No extra calls",
        "budget.tokens_per_minute covers",
    ):
        assert line in result.output
    assert [call.target for call in upstream.calls] == ["/v1/models"]


@pytest.mark.parametrize(
    ("reply", "settings", "code", "finding"),
    [
        (None, {"model": "m"}, 0, "answers as m"),
        (error(401), {}, 0, "wants a key"),
        (error(401), {"api_key_env": "HELD"}, 1, "refuses the key"),
        (error(404), {}, 1, "Check the base URL"),
        (Raw([b"<html>"]), {}, 1, "Check the base URL"),
        (error(404), {"model": "m"}, 1, "did not answer as m"),
        (Raw([], cut=True), {}, 1, "cannot be reached"),
    ],
)
def test_doctor_probes_the_upstream(upstream, guard, monkeypatch, reply, settings, code, finding):
    monkeypatch.setenv("HELD", "sk-1")
    upstream.script(before=reply)
    result = guard("doctor", {"upstream": {"base_url": upstream.url, **settings}})
    assert (result.exit_code, finding in result.output) == (code, True), result.output


@pytest.mark.parametrize(
    ("settings", "judge", "failed"),
    [
        ({"api_key_env": "BAD", "extra_api_key_env": "GOOD", "model": "m"}, {}, ["upstream"]),
        ({"api_key_env": "GOOD", "extra_api_key_env": "BAD"}, {}, ["the extra key"]),
        ({"extra_api_key_env": "GOOD"}, {}, []),
        ({"api_key_env": "GOOD"}, {"api_key_env": "BAD"}, ["judge default"]),
        ({"api_key_env": "GOOD"}, {"model": "misspelt"}, ["judge default"]),
        ({}, {"model": "m"}, []),
    ],
)
def test_doctor_tries_each_key_and_judge(upstream, guard, monkeypatch, settings, judge, failed):
    def server(call):
        if call.headers.get("authorization") != "Bearer sk-good":
            return error(401)
        return error(404) if call.body.get("model") == "misspelt" else None

    monkeypatch.setenv("GOOD", "sk-good")
    monkeypatch.setenv("BAD", "sk-bad")
    upstream.script(before=server)
    result = guard("doctor", {"upstream": {"base_url": upstream.url, **settings}, "judges": {"default": judge}})
    assert (result.exit_code, re.findall("FAILED: (.*) at http", result.output)) == (len(failed), failed)


def test_doctor_needs_no_key_where_only_the_list_of_models_is_open(upstream, guard):
    upstream.script(judge=error(401))
    result = guard("doctor", {"upstream": {"base_url": upstream.url, "model": "m"}})
    assert (result.exit_code, "which each client brings" in result.output) == (0, True)


@pytest.mark.parametrize(
    ("settings", "checks", "line"),
    [
        ({"sampling": "off"}, {"confidence": {"profile": "quick"}}, "up to 2 extra calls (2 reflection)"),
        ({"sampling": "off"}, {"confidence": {"judge": "default"}}, "No extra calls"),
        ({"provider": "fastgpt"}, {"confidence": {"profile": "quick"}, "answer_relevancy": {}}, "No extra calls"),
    ],
)
def test_doctor_projects_the_calls_that_are_made_with_sampling_off(upstream, guard, settings, checks, line):
    config = {"upstream": {"base_url": upstream.url, **settings}, "policies": {"default": {"checks": checks}}}
    assert line in guard("doctor", config).output


def test_download_asks_the_mirror_and_names_a_model_that_it_lacks(upstream, tmp_path):
    upstream.script(before=error(404))
    env = {
        "HF_ENDPOINT": upstream.origin,
        "HF_HOME": str(tmp_path),
        "GUARD_POLICIES__DEFAULT__CHECKS": '{"confidence": {}}',
    }
    result = command("download", env=env)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert any("/" in call.target[1:] for call in upstream.calls)


@pytest.mark.parametrize(
    "others",
    [
        {"GUARD_POLICIES__STRICT__DEADLINE_S": "5"},
        {"GUARD_CLIENTS": '[{"key_env": "SHOP_KEY", "policies": ["strict"]}]'},
        {"GUARD_JUDGES__BIG__API_KEY_ENV": "BIG_KEY"},
    ],
)
def test_migrate_needs_none_of_what_other_sections_variables_refer_to(tmp_path, others):
    env = {"GUARD_STORE__URL": f"sqlite:///{tmp_path}/guard.db", **others}
    result = CliRunner().invoke(app, ["migrate"], env=env, catch_exceptions=False)
    assert (result.exit_code, (tmp_path / "guard.db").stat().st_size > 0) == (0, True)


def test_migrate_reads_the_files_store_and_refuses_a_misspelt_one(guard, tmp_path):
    store = {"url": f"sqlite:///{tmp_path}/guard.db"}
    assert guard("migrate", {"store": store, "policies": {"strict": {"deadline_s": "soon"}}}).exit_code == 0
    assert (tmp_path / "guard.db").exists()
    for config, cause in [({"stor": store}, "stor: unknown key"), ({"store": {"uri": ""}}, "store.uri: unknown key")]:
        with pytest.raises(GuardError, match=cause):
            guard("migrate", config)
