"""A run as JUnit XML, which CI services show as test results."""

import re
from collections import Counter
from xml.etree import ElementTree

from guard.evaluate.baseline import Comparison
from guard.evaluate.journal import Result
from guard.evaluate.summary import Summary

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TEXT_SHOWN = 2000


def render_junit(summary: Summary, comparison: Comparison | None, title: str) -> str:
    """One test for each case. The tests that fail are the cases that decide the exit code."""
    root = ElementTree.Element("testsuites", name="guard eval")
    suite = ElementTree.SubElement(root, "testsuite", name=title)
    uses = Counter(result.entry.name for result in summary.results)
    counts: Counter[str] = Counter()
    for result in summary.results:
        entry = result.entry
        # CI services show only one of the tests that share a name.
        name = entry.name if uses[entry.name] == 1 else f"{entry.name} #{entry.number}"
        test = ElementTree.SubElement(suite, "testcase", classname=title, name=name)
        if found := _status(summary, comparison, result):
            tag, lines = found
            counts[tag] += 1
            case = (f"Input: {entry.case.question[:_TEXT_SHOWN]}", f"Answer: {entry.case.answer[:_TEXT_SHOWN]}")
            ElementTree.SubElement(test, tag, message=lines[0]).text = "\n".join((*lines, "", *case))
    totals = {"failures": counts["failure"], "errors": counts["error"], "skipped": counts["skipped"]}
    for element in (root, suite):
        element.attrib |= {name: str(count) for name, count in {"tests": len(suite), **totals}.items()}
    ElementTree.indent(root)
    body = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _status(summary: Summary, comparison: Comparison | None, result: Result) -> tuple[str, list[str]] | None:
    faults = summary.faults(result)
    if result.failed:
        return "error", [*result.failures, *faults]
    if faults and comparison is None:
        return "failure", faults
    if faults and comparison and comparison.kind(result) == "worse":
        return "failure", [*faults, *map(str, comparison.changes[result.entry.number])]
    if faults:
        return "skipped", [f"No worse than in the baseline: {fault}" for fault in faults]
    if summary.outcome(result) == "not checked":
        return "skipped", [f"{name}: {finding.reason}" for name, finding in result.verdict.findings.items()]
    return None
