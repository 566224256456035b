"""Metrics that ask a judge."""

from guard.checks.judged.arena import Arena
from guard.checks.judged.dag import Dag
from guard.checks.judged.g_eval import GEval
from guard.checks.judged.opinions import JudgedBias, JudgedToxicity
from guard.checks.judged.rag import (
    AnswerRelevancy,
    ContextualPrecision,
    ContextualRecall,
    ContextualRelevancy,
    Faithfulness,
    JudgedHallucination,
)
from guard.checks.judged.summarization import Summarization
from guard.checks.judged.task_completion import TaskCompletion

__all__ = [
    "AnswerRelevancy",
    "Arena",
    "ContextualPrecision",
    "ContextualRecall",
    "ContextualRelevancy",
    "Dag",
    "Faithfulness",
    "GEval",
    "JudgedBias",
    "JudgedHallucination",
    "JudgedToxicity",
    "Summarization",
    "TaskCompletion",
]
