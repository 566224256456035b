"""The manual's examples run, its links resolve, and its references are complete."""

import pkgutil
import re
import shlex
import subprocess
import sys
import typing
from contextlib import closing
from pathlib import Path

import pytest
import typer
import yaml
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.testclient import TestClient

import guard
from guard import Case, Guard, Verdict, cli
from guard.checks.registry import BUILT_IN, BY_JUDGE, _RuleKeys
from guard.config import Config
from guard.config.inputs import _MaskKeys
from guard.config.policies import require_online
from guard.core.calibration import Calibration
from guard.llm.providers import PROVIDERS
from guard.proxy.headers import EXPOSED
from guard.review.filters import Filters
from tests.support.programs import program
from tests.support.servers import ThreadServer, request
from tests.support.upstream import Upstream
from tests.support.wire import Say, chat_body

ROOT = Path(__file__).parent.parent
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
ADDRESS = "http://127.0.0.1:8080"
COMMANDS = typer.main.get_command(cli.app).commands


def read(path):
    return (ROOT / path).read_text("utf-8")


def blocks(language):
    return [(page.name, source) for page in MANUAL for kind, source in FENCE.findall(read(page)) if kind == language]


def examples(language, holding=""):
    found = [pytest.param(source, id=page) for page, source in blocks(language) if holding in source]
    assert found
    return pytest.mark.parametrize("source", found)


def example(language, holding):
    (found,) = (source for _, source in blocks(language) if holding in source)
    return found


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A working directory with the reader's own files that the examples name."""
    (tmp_path / "guard.yaml").write_text("policies: {default: {checks: [pii]}}")
    (tmp_path / "calibration.json").write_text(example("json", '"curve"'))
    (tmp_path / "my_checks.py").write_text(example("python", "# my_checks.py"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    sys.modules.pop("my_checks", None)


@pytest.fixture(scope="module")
def address(models, tmp_path_factory):
    """Of a guard with the default policy and a store. The keys that the examples use are set meanwhile."""
    with pytest.MonkeyPatch.context() as patch, closing(Upstream()) as upstream:
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GUARD_ADMIN_TOKEN"):
            patch.setenv(name, "a-key-for-the-manual-0123456789")
        patch.setenv("LANGSMITH_TRACING", "false")
        upstream.script(lambda call: "The bridge opened in 1975." if b"bridge open" in call.raw else "Paris.")
        config = {
            "upstream": {"base_url": upstream.url, "messages": True},
            "store": {"url": f"sqlite:///{tmp_path_factory.mktemp('store')}/guard.db"},
        }
        with closing(ThreadServer(config, models)) as server:
            yield server.url


@examples("yaml")
def test_every_yaml_example_is_a_configuration_that_can_serve(source, folder, monkeypatch):
    for variable in re.findall(r"_env: (\w+)", source):
        monkeypatch.setenv(variable, "a-key")
    (folder / "guard.yaml").write_text(source, "utf-8")
    policies = Guard.from_config("guard.yaml").policies
    require_online(policies)
    assert policies.keys() == {"default", *yaml.safe_load(source).get("policies", ())}


@examples("python")
def test_every_python_example_runs_and_prints_what_its_comments_say(source, address, folder, capsys):
    exec(source.replace(ADDRESS, address), {})
    promised = re.findall(r"^ *print\(.*\)(?:  # (.*))?$", source, re.MULTILINE)
    printed = capsys.readouterr().out.splitlines()
    assert [line if promise else "" for line, promise in zip(printed, promised, strict=True)] == promised


def test_the_middleware_example_guards_the_route_that_is_added(folder):
    exec(example("python", "add_middleware"), names := {})
    reply = chat_body([Say("Write to ann.lee@gmail.com.")], "m")
    names["app"].post("/v1/chat/completions")(lambda: JSONResponse(reply))
    with TestClient(names["app"]) as client:
        assert client.post("/v1/chat/completions", json=request()).headers["x-guard-reasons"] == "pii"


@examples("sh", "curl ")
def test_every_curl_example_succeeds(source, address, folder):
    strict = f'set -eu; curl() {{ {program("curl")} --silent --fail-with-body --noproxy "*" "$@"; }}\n'
    done = subprocess.run(["bash", "-c", strict + source.replace(ADDRESS, address)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r'x-guard-action: pass|"action":"flag"|"deleted":', done.stdout)


def test_every_guard_command_parses():
    scripts = "".join(source for _, source in blocks("sh")).replace("\\\n", "")
    lines = re.findall(r"^guard (.*)", scripts, re.MULTILINE)
    assert lines
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        COMMANDS[name].make_context(name, arguments)


def test_the_json_examples_are_what_they_claim_to_be(folder):
    assert Verdict.model_validate_json(example("json", '"findings"')).action == "flag"
    assert Calibration.load(folder / "calibration.json").flag_below == 0.7


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, start):
    path, _, anchor = link.partition("#")
    target = start.parent / path if path else start
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_resolves():
    pages = [*MANUAL, *ROOT.glob("models/**/*.md"), *ROOT.glob("deploy/**/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)(\S+?)\)", FENCE.sub("", read(page)))]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not resolves(link, page)] == []


def test_every_page_that_the_source_names_exists():
    files = [path for name in ("guard", "bench", "deploy", "models") for path in (ROOT / name).rglob("*")]
    texts = (read(path) for path in files if path.suffix in (".py", ".yaml", ".yml", ".html", ".tpl", ".json"))
    links = {link for text in texts for link in re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert links
    assert [link for link in links if not resolves(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", read("README.md"))) == {page.name for page in MANUAL[1:]}


def keys(annotation):
    """Those of the settings in a type, at any depth."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        return set(fields).union(*(keys(field.annotation) for field in fields.values()))
    return set().union(*map(keys, typing.get_args(annotation)))


def options_of_checks():
    checks = [pkgutil.resolve_name(path) for path in (*BUILT_IN.values(), *BY_JUDGE.values())]
    return {*BUILT_IN, *(option for check in checks for option in check.model_fields)}


def http_names():
    source = "".join(map(read, ROOT.glob("guard/**/*.py")))
    codes = re.findall(r'HttpError\(\s*\d{3},\s*"(\w+)"', source)
    return {*codes, *Filters.model_fields, *(name for name in EXPOSED if name.startswith("X-Guard-"))}


def cli_names():
    flags = (flag for command in COMMANDS.values() for option in command.params for flag in option.opts)
    return {*COMMANDS, *Case.model_fields, *(flag for flag in flags if flag.startswith("--"))}


SETTINGS = {"type", *keys(Config), *keys(_RuleKeys), *keys(_MaskKeys)}


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("configuration", lambda: SETTINGS),
        ("checks", options_of_checks),
        ("http", http_names),
        ("cli", cli_names),
        ("upstreams", lambda: PROVIDERS),
        ("python", lambda: guard.__all__),
    ],
)
def test_each_reference_has_every_name(page, names):
    code = " ".join(re.findall(r"`([^`]+)`", FENCE.sub("", read(f"docs/{page}.md"))))
    assert set(names()) - set(re.findall(r"[\w.-]+", code)) == set()


def test_the_configuration_reference_lists_no_key_that_does_not_exist():
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", read("docs/configuration.md"), re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) - SETTINGS == set()
