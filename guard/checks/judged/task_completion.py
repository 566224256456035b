"""Whether an agent did what it was asked."""

from guard.checks.judged.base import Judged, skipped
from guard.checks.judged.fields import mind_attachments, show
from guard.checks.judged.prompting import render
from guard.checks.judged.replies import Line, Rating
from guard.core.case import Case
from guard.core.finding import Finding
from guard.core.protocols import Context


class TaskCompletion(Judged):
    """A rating of the conversation, its tool calls and the answer. A reply that only asks for tools is not the end."""

    task: Line = "whatever the user asked for, as it stands after their last turn"

    async def __call__(self, case: Case, ctx: Context) -> Finding:
        shown = show(case, ("input", "tools_called", "actual_output"))
        calls = case.tools_called or ()
        if not shown["actual_output"] and all(call.output is None for call in calls):
            return skipped("The agent is still waiting for its tools." if calls else "The answer has no text.")
        rating, _ = await self.ask(ctx, render("task_completion", case, shown, task=self.task), Rating)
        finding = Finding(score=rating.score / 10, reason=rating.reason or f"{rating.score:g}/10")
        return mind_attachments(finding, case, shown)
