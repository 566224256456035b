"""DeepEval's half of deepeval_parity.py, which runs it with DeepEval's own Python."""

import json
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace as Bag

from deepeval import metrics
from deepeval.metrics.dag import BinaryJudgementNode, DeepAcyclicGraph, NonBinaryJudgementNode, TaskNode
from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import LLMTestCase, SingleTurnParams, ToolCall, ToolCallParams

FIELDS = [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT]


class Judge(DeepEvalBaseLLM):
    """Fills in whichever schema is asked for from the script."""

    def __init__(self, script):
        self.script, self.calls, self.answered = script, 0, 0
        super().__init__()

    def load_model(self):
        return self

    def get_model_name(self):
        return "scripted"

    async def a_generate(self, prompt, schema):
        return self.generate(prompt, schema)

    def generate(self, prompt, schema):
        self.calls += 1
        return schema(**{name: self._value(name, schema.__name__) for name in schema.model_fields})

    def generate_raw_response(self, prompt, top_logprobs):
        self.calls += 1
        rating = self.script["rating"]
        top = [Bag(token=token, logprob=logprob) for token, logprob in self.script["logprobs"].items()]
        choice = Bag(
            message=Bag(content=json.dumps({"reason": "Because.", "score": rating})),
            logprobs=Bag(content=[Bag(token=str(rating), top_logprobs=top)]),
        )
        return Bag(choices=[choice], usage=None), 0

    def _value(self, name, schema):
        script = self.script
        if name == "verdicts":
            per_passage = script["kind"] == "contextual_relevancy"
            return [
                {"verdict": word, "reason": "Because.", "statement": "A statement."}
                for word, item in zip(script["theirs"], script["verdicts"], strict=True)
                if not per_passage or item["passage"] == self.calls
            ]
        if name == "answers":  # from the source first, then from the summary
            self.answered += 1
            yes = ("covered", "missed") if self.answered == 1 else ("covered",)
            return ["yes" if word in yes else "no" for word in script["answers"]]
        if name == "verdict":
            others = {"TaskCompletionVerdict": script["rating"] / 10, "BinaryJudgementVerdict": script["path"][0]}
            return others.get(schema, script["path"][1])
        if name in ("statements", "truths", "claims", "opinions", "steps", "questions"):
            return ["An item."] * (5 if name == "questions" else len(script["verdicts"]))
        return "Some text."


def graph(nodes):
    order = NonBinaryJudgementNode(criteria=nodes["order"]["question"])
    for option, score in nodes["order"]["options"].items():
        order.add_verdict(option, score=round(score * 10))
    complete = BinaryJudgementNode(criteria=nodes["all"]["question"])
    complete.add_verdict(False, score=0)
    complete.add_verdict(True, then=order)
    task = TaskNode(instructions=nodes["list"]["task"], output_label="list", evaluation_params=FIELDS)
    task.add_node(complete)
    return DeepAcyclicGraph(root_nodes=[task])


def metric(kind, options, judge):
    common = {"model": judge, "async_mode": False}
    if kind == "g_eval":
        return metrics.GEval(name=kind, evaluation_params=FIELDS, **options, **common)
    if kind == "dag":
        return metrics.DAGMetric(name=kind, dag=graph(options["nodes"]), **common)
    if kind == "tool_correctness":
        options = {
            "should_consider_ordering": "order" in options,
            "should_exact_match": "exact" in options,
            "evaluation_params": [ToolCallParams.INPUT_PARAMETERS] if "arguments" in options else [],
        }
    return getattr(metrics, f"{kind.title().replace('_', '')}Metric")(**options, **common)


def measure(script):
    case, judge = script["case"], Judge(script)
    tools = {name: [ToolCall(**call) for call in case[name]] for name in ("tools_called", "expected_tools")}
    score = metric(script["kind"], script["options"], judge).measure(LLMTestCase(**case | tools), _show_indicator=False)
    return {"score": score, "calls": judge.calls}


if __name__ == "__main__":
    results = [measure(script) for script in json.loads(Path(sys.argv[1]).read_text())]
    Path(sys.argv[2]).write_text(json.dumps({"version": version("deepeval"), "results": results}))
