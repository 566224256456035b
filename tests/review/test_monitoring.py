"""The dashboard and the alerts, against a real Prometheus and a real store."""

import json
import math
import re
import runpy
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import pytest
import yaml

from guard import telemetry
from tests.review.support import ADMIN
from tests.support.programs import program
from tests.support.servers import until

ROOT = Path(__file__).parents[2]
GRAFANA, PROMETHEUS = ROOT / "deploy" / "grafana", ROOT / "deploy" / "prometheus"
DASHBOARD = (GRAFANA / "dashboards" / "guard.json").read_text()
PANELS = json.loads(DASHBOARD)["panels"]
TARGETS = [target for panel in PANELS for target in panel.get("targets", ())]
RULES = [rule for group in yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"] for rule in group["rules"]]
VARIABLES = {"$client": ".*", "$model": ".*", "$policy": ".*", "$__rate_interval": "5m", "$__range": "10m"}


@contextmanager
def prometheus(folder, target):
    """Runs the shipped configuration, with another target and quicker scrapes. Gives a function that queries it."""
    config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
    config["global"]["scrape_interval"] = "1s"
    config["rule_files"] = [str(PROMETHEUS / name) for name in config["rule_files"]]
    config["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    client = httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=60)

    def ready():
        with suppress(httpx.TransportError):
            return client.get("/-/ready").is_success

    def values(expression):
        expression = re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], expression)
        found = client.get("/api/v1/query", params={"query": expression}).raise_for_status().json()["data"]["result"]
        return [value for series in found if math.isfinite(value := float(series["value"][1]))]

    with client, subprocess.Popen([program("prometheus"), *flags], cwd=folder) as process:
        try:
            until(ready)
            yield values
        finally:
            process.kill()


def test_every_query_returns_data_from_a_proxy_under_traffic(serve, upstream, tmp_path):
    checks = {"confidence": {"k": 2, "reflection_rounds": 1}, "pii": {"block_above": 0.5}}
    answers = {"right": "Paris.", "wrong": "It is Lyon.", "leak": "Ask li.wei@fastmail.com."}
    policies = {name: {"checks": checks, "deadline_s": 600, "selectable": True} for name in answers}
    upstream.script(lambda call: answers[call.body["model"]], samples=["It is Paris.", "Paris, of course."])
    server = serve({"store": {"url": f"sqlite:///{tmp_path}/guard.db"}, "policies": policies}, checks=[])

    def traffic():
        replies = [server.chat(model=name, policy=name) for name in answers]
        assert [reply.headers["x-guard-action"] for reply in replies] == ["pass", "flag", "block"]

    traffic()
    with prometheus(tmp_path, server.url.removeprefix("http://")) as values:
        until(lambda: values('up{job="guard"}') == [1])
        traffic()
        total = server.metric("guard_responses_total")
        until(lambda: values("sum(guard_responses_total)") == [total])
        assert [target["expr"] for target in TARGETS if "expr" in target and not values(target["expr"])] == []

        figures = {panel["title"]: panel["targets"][0]["expr"] for panel in PANELS if panel["type"] == "stat"}
        for title, shares in {"Flagged": [0, 1, 0], "Blocked": [0, 0, 1], "Unscored": [0, 0, 0]}.items():
            assert [values(figures[title].replace("$policy", name)) for name in answers] == [[s] for s in shares]

        for rule in RULES:
            for metric, matchers in re.findall(r"(?<!:)\b(guard_\w+)(?:\{(.*?)\})?", rule["expr"]):
                for label in re.findall(r"(\w+)[!=]", matchers) or ["job"]:
                    assert values(f'{metric}{{{label}!=""}}'), (metric, label)


def test_the_table_runs_on_the_store_as_a_user_who_can_read_no_text(serve, upstream, postgres):
    url = postgres.new_database()
    upstream.script(lambda call: "Paris." if call.prompt == "fine" else "Ask li.wei@fastmail.com.")
    server = serve({"store": {"url": url, "keep_passed": 1}}, checks=["pii"])
    _, flagged = (server.chat(question).headers["x-guard-id"] for question in ("fine", "leak"))
    server.http.post(f"/guard/verdicts/{flagged}/feedback", json={"answer_correct": False}, headers=ADMIN)
    with psycopg.connect(url) as owner:
        owner.execute((GRAFANA / "reader.sql").read_text())

    (table,) = (panel for panel in PANELS if panel["type"] == "table")
    query = re.sub(r"\$__timeFilter\((\w+)\)", r"\1 > now() - interval '6 hours'", table["targets"][0]["rawSql"])
    with psycopg.connect(url, user="guard_grafana", row_factory=psycopg.rows.dict_row) as grafana:
        (row,) = grafana.execute(query)
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            grafana.execute("SELECT answer FROM guard_verdicts")
    assert (row["Action"], row["Reasons"], row["Label"]) == ("flag", "pii", "wrong")

    linked = table["fieldConfig"]["overrides"][0]
    link = linked["properties"][0]["value"][0]["url"].replace("${guard_url:raw}", server.url)
    page = server.http.get(link.replace("${__value.raw}", row[linked["matcher"]["options"]]), headers=ADMIN)
    assert "[EMAIL]" in page.text


def test_promtool_passes_the_alerts():
    for arguments in (["check", "config", "prometheus.yml"], ["test", "rules", "alerts_test.yml"]):
        result = subprocess.run([program("promtool"), *arguments], cwd=PROMETHEUS, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def test_every_alert_has_a_severity_a_runbook_and_a_test_in_which_it_fires():
    tests = (PROMETHEUS / "alerts_test.yml").read_text()
    for rule in (rule for rule in RULES if "alert" in rule):
        assert rule["annotations"]["runbook"]
        assert f'alertname="{rule["alert"]}",severity="{rule["labels"]["severity"]}"' in tests


def test_the_docs_name_every_metric_and_alert():
    docs = (ROOT / "docs" / "monitoring.md").read_text(encoding="utf-8")
    metrics = re.findall(r"^# TYPE (guard_\w+)(?<!_created) ", telemetry.exposition().decode(), re.MULTILINE)
    alerts = [rule["alert"] for rule in RULES if "alert" in rule]
    assert set(re.findall(r"^\| `([gG]uard\w+)`", docs, re.MULTILINE)) == {*metrics, *alerts}


def test_the_committed_dashboard_is_what_the_sdk_builds():
    assert runpy.run_path(str(GRAFANA / "dashboard.py"))["render"]() == DASHBOARD
