"""A decision graph: the judge answers small questions, and the graph gives the score."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, JsonValue, model_validator

from guard.checks.judged.base import Judged, Unreadable, skipped
from guard.checks.judged.fields import FieldName, FieldNames, lacking, mind_attachments, references, show
from guard.checks.judged.nodes import Edge, Node
from guard.checks.judged.prompting import render
from guard.checks.judged.replies import Label, Reason, Shape, label
from guard.core.case import Case
from guard.core.check import Check
from guard.core.finding import Finding
from guard.core.protocols import Context


class _Output(Shape):
    output: JsonValue


class _Choice(Shape):
    reason: Reason = ""
    verdict: Label


class Dag(Judged):
    """Walks from the one node that nothing points to. A task's output is shown to the nodes after it, as data.

    A leaf whose check scores high for bad gives one minus that score, so that high is good on every path.
    """

    reads_input: ClassVar[bool] = True

    nodes: Annotated[dict[str, Node], Field(min_length=1)]
    evaluation_params: FieldNames = ["input", "actual_output"]  # noqa: RUF012

    @model_validator(mode="after")
    def _is_one_graph_without_cycles(self) -> Self:
        for name, node in self.nodes.items():
            if unknown := [child for child in node.children if child not in self.nodes]:
                raise ValueError(f"node {name} leads to {unknown[0]}, which is not a node")
        try:
            self._leaves_first()
        except CycleError as error:
            raise ValueError(f"the nodes form a cycle: {' -> '.join(reversed(error.args[1]))}") from None
        if len(roots := self._roots()) > 1:
            raise ValueError(f"only one node can be the start, but nothing leads to any of: {', '.join(roots)}")
        return self

    def _leaves_first(self) -> list[str]:
        return list(TopologicalSorter({name: node.children for name, node in self.nodes.items()}).static_order())

    def _roots(self) -> list[str]:
        reached = {child for node in self.nodes.values() for child in node.children}
        return [name for name in self.nodes if name not in reached]

    def leaf_checks(self) -> list[Check]:
        return [node.leaf_check for node in self.nodes.values() if node.leaf_check]

    def _reads(self, node: Node) -> list[FieldName]:
        return (node.evaluation_params or self.evaluation_params) if node.task or node.question else []

    def judge_names(self) -> Collection[str]:
        return {self.judge}.union(*(check.judge_names() for check in self.leaf_checks()))

    def local_models(self) -> Collection[str]:
        return {name for check in self.leaf_checks() for name in check.local_models()}

    def offline_fields(self) -> Collection[str]:
        own = references([name for node in self.nodes.values() for name in self._reads(node)])
        return sorted(set(own).union(*(check.offline_fields() for check in self.leaf_checks())))

    def planned_calls(self) -> dict[str, int]:
        most: dict[str, Counter[str]] = {}
        for name in self._leaves_first():
            node = self.nodes[name]
            most[name] = Counter(node.leaf_check.planned_calls() if node.leaf_check else {})
            for child in node.children:
                most[name] |= most[child]
            most[name] += Counter(judge=int(bool(node.task or node.question)))
        return dict(most[self._roots()[0]])

    def shown(self, case: Case) -> dict[str, Any]:
        return show(case, self._reads(self.nodes[self._roots()[0]]))

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        path: list[dict[str, Any]] = []
        seen: set[str] = set()
        finding = await self._walk(case, ctx, path, seen)
        reasons = [*(step.get("reason") for step in path), finding.reason]
        reason = " ".join(filter(None, reasons)) or " -> ".join(step["node"] for step in path)
        finding = finding.model_copy(update={"reason": reason, "evidence": {**finding.evidence, "path": path}})
        return mind_attachments(finding, case, seen)

    async def _walk(self, case: Case, ctx: Context, path: list[dict[str, Any]], seen: set[str]) -> Finding:
        edge: Edge | None = self._roots()[0]
        notes: dict[str, JsonValue] = {}
        while isinstance(name := edge, str):
            node = self.nodes[name]
            path.append({"node": name})
            if node.leaf_check:
                return await _high_is_good(node.leaf_check, case, ctx)
            shown = show(case, self._reads(node))
            if why := lacking(case, shown):
                return skipped(why)
            seen.update(shown)
            data = {**shown, "notes": notes} if notes else shown
            if node.task:
                prompt = render("dag_task", case, data, task=node.task)
                done, _ = await self.ask(ctx, prompt, _Output, max_tokens=2048)
                notes[name] = path[-1]["output"] = done.output
                edge = node.next
            elif node.question:
                option, reason = await self._choose(node, case, data, ctx)
                path[-1] |= {"verdict": option, "reason": reason}
                edge = node.branches[option]
            else:
                edge = node.score
        return Finding(score=edge)

    async def _choose(self, node: Node, case: Case, data: dict[str, Any], ctx: Context) -> tuple[str, str]:
        options = {label(option): option for option in node.branches}
        listed = ", ".join(json.dumps(option, ensure_ascii=False) for option in node.branches)

        def verify(choice: _Choice) -> None:
            if choice.verdict not in options:
                raise Unreadable(f"the verdict must be one of: {listed}")

        prompt = render("dag_question", case, data, question=node.question, options=listed)
        choice, _ = await self.ask(ctx, prompt, _Choice, verify)
        return options[choice.verdict], choice.reason


async def _high_is_good(check: Check, case: Case, ctx: Context) -> Finding:
    # The policy's thresholds are the graph's, so they cannot tell the leaf when to stop early.
    finding = await check(case, replace(ctx, action_for=None))
    if finding.score is None or check.default_thresholds().flag_below is not None:
        return finding
    spans = [span.model_copy(update={"score": 1 - span.score}) for span in finding.spans]
    return finding.model_copy(update={"score": 1 - finding.score, "spans": spans})
