"""A folder with cases and a configuration, and a judge that takes every claim with "1975" in it for a wrong one."""

import json
from pathlib import Path

import yaml

from guard.evaluate.command import run
from tests.checks.judged.scripted import data_in, verdicts


def case(name, answer, **columns):
    return {"id": name, "input": "When?", "actual_output": answer, "retrieval_context": ["In 1932."], **columns}


RIGHT = case("right", "It opened in 1932.")
HALF = case("half", "It is steel.\nIt opened in 1975.")
WRONG = case("wrong", "大桥于1975年通车。")
RELEASED = Path(__file__).with_name("output-0.1.0.jsonl")
"""What version 0.1.0 wrote for those three cases."""


def judge(call):
    claims = data_in(call.prompt)["actual_output"].splitlines()
    items = [{"text": claim, "verdict": "contradicted" if "1975" in claim else "supported"} for claim in claims]
    return json.dumps(verdicts(*items, reason=f"It says: {claims[-1]}"))


class Workspace:
    def __init__(self, folder, upstream):
        self.folder, self.upstream = folder, upstream
        self.cases, self.config = folder / "cases.jsonl", folder / "guard.yaml"
        self.output, self.report = folder / "out" / "verdicts.jsonl", folder / "out" / "report.html"
        upstream.script(judge=judge)
        self.configure()

    def configure(self, checks=None, model="strong", **policy):
        policy["checks"] = checks or {"faithfulness": {"flag_below": 0.8, "block_below": 0.2}}
        judges = {"default": {"base_url": self.upstream.url, "model": model}}
        self.config.write_text(yaml.safe_dump({"judges": judges, "policies": {"default": policy}}))

    def write(self, *cases):
        self.cases.write_text("".join(f"{json.dumps(case)}\n" for case in cases))

    def run(self, *cases, **options):
        """The exit code. `upstream.calls` then holds this run's calls alone."""
        if cases:
            self.write(*cases)
        self.upstream.calls.clear()
        return run(self.cases, **{"config": self.config, "output": self.output, "report": self.report, **options})

    @property
    def lines(self):
        return [json.loads(line) for line in self.output.read_bytes().splitlines()]

    @property
    def actions(self):
        return [(line["case"]["columns"]["id"], line["action"]) for line in self.lines]
