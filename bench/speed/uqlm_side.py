"""Runs in UQLM's environment: the function named on the command line, with JSON in and JSON out."""

import asyncio
import json
import sys
import time
from typing import Any

import torch
from langchain_openai import ChatOpenAI
from uqlm import BlackBoxUQ, UQEnsemble


def scoring(model: str, groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For each group of cases, the CPU seconds that BSDetector's consistency takes for one, and in which precision."""
    torch.set_num_threads(1)
    native = torch.cpu.get_capabilities()
    half = torch.bfloat16 if native.get("avx512_bf16") or native.get("amx_bf16") else torch.float32
    results = []
    for group in groups:
        scorer = BlackBoxUQ(scorers=["noncontradiction", "exact_match"], nli_model_name=model, use_best=False)
        precision = half if group["half"] else torch.float32
        scorer.scorer_objects["consistency"].nli.model.to(precision)
        scorer.score(["Warm."], [["Warm up."]], show_progress_bars=False)
        started = time.process_time()
        for case in group["cases"]:
            scorer.score([case["actual_output"]], [case["samples"]], show_progress_bars=False)
        seconds = (time.process_time() - started) / len(group["cases"])
        results.append({"seconds": seconds, "precision": str(precision).removeprefix("torch.")})
    return results


def waiting(model: str, upstream: str, questions: list[str]) -> list[float]:
    """For each question, the seconds from asking it to its score. UQEnsemble's default is BSDetector."""
    scorer = UQEnsemble(llm=ChatOpenAI(model="m", base_url=upstream, api_key="none"), nli_model_name=model)

    async def ask(question: str) -> float:
        started = time.perf_counter()
        result = await scorer.generate_and_score([question], num_responses=5, show_progress_bars=False)
        assert result.data["ensemble_scores"][0] > 0.6, result.data
        return time.perf_counter() - started

    with asyncio.Runner() as loop:
        return [loop.run(ask(question)) for question in questions]


if __name__ == "__main__":
    print(json.dumps({"scoring": scoring, "waiting": waiting}[sys.argv[1]](**json.load(sys.stdin))))
