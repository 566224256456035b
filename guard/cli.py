"""The `guard` command. Each subcommand imports what it needs, so that `--help` and a typo are answered at once."""

import asyncio
import signal
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guard.core.errors import GuardError

if TYPE_CHECKING:
    from guard.core.case import Case
    from guard.core.verdict import Verdict

app = typer.Typer(
    help="Scores the answers of an OpenAI-compatible LLM, then passes, flags or blocks them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Config = Annotated[Path | None, typer.Option(metavar="FILE", help="The YAML configuration.")]
Upstream = Annotated[
    str | None, typer.Option(metavar="URL", help="The app's former base URL, such as https://api.openai.com/v1.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="The column, or dotted path, that holds a field. Repeatable."),
]
Split = Annotated[str | None, typer.Option(metavar="TEXT", help="What divides passages in one text, such as '|'.")]


@app.command()
def serve(
    upstream: Upstream = None,
    config: Config = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    workers: Annotated[int, typer.Option(min=1, help="Processes. Each loads its own models.")] = 1,
) -> None:
    """Run the proxy. With no upstream, a small demo model answers."""
    if hasattr(signal, "SIGHUP"):  # held back, here and in workers, until there is a server to reload
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    from guard.proxy import server

    raise typer.Exit(server.serve(server.Launch(str(config) if config else None, upstream, host, port, workers)))


@app.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(help="Cases, as JSON Lines, JSON, CSV or an Excel workbook.")],
    config: Config = None,
    upstream: Upstream = None,
    policy: Annotated[str, typer.Option(metavar="NAME", help="The policy to run.")] = "default",
    check: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this check. Repeatable.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="Write verdicts, or resume.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a report.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE.xml", help="Write JUnit XML, for CI.")] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="OLD.jsonl", help="An earlier --output. Exit 1 only if a case got worse.")
    ] = None,
    columns: Columns = None,
    split: Split = None,
    concurrency: Annotated[int, typer.Option(help="Cases in flight.")] = 8,
) -> None:
    """Score a file of cases. Exits 0 if all pass, 1 if any is flagged or blocked, 2 on an error or a failed check."""
    from guard.evaluate.command import run

    code = run(
        file,
        config=config,
        upstream=upstream,
        policy=policy,
        checks=check,
        output=output,
        report=report,
        junit=junit,
        baseline=baseline,
        columns=columns or (),
        split=split,
        concurrency=concurrency,
    )
    raise typer.Exit(code)


@app.command()
def calibrate(
    output: Annotated[Path, typer.Option(metavar="FILE.json", help="The calibration file to write.")],
    file: Annotated[Path | None, typer.Argument(help="Labelled cases. Without it, the store's feedback.")] = None,
    config: Config = None,
    upstream: Upstream = None,
    max_error: Annotated[float, typer.Option(help="The share of passed answers that may be wrong.")] = 0.05,
    confidence: Annotated[float, typer.Option(help="How sure that must be.")] = 0.95,
    check: Annotated[str, typer.Option(metavar="NAME", help="The check whose score is calibrated.")] = "confidence",
    policy: Annotated[str | None, typer.Option(metavar="NAME", help="Use only this policy's answers.")] = None,
    all_labels: Annotated[bool, typer.Option("--all-labels", help="Use labels from outside the queue too.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Where the report goes.")] = None,
    columns: Columns = None,
    split: Split = None,
) -> None:
    """Fit a probability and a threshold to labelled answers. Exits 1, writing nothing, if they cannot prove the aim."""
    from guard.review.calibrate import Configured, run
    from guard.runtime import Guard

    guard = Guard.from_config(config, upstream=upstream)
    chosen = guard.policy(policy or "default", [check]).unconditional()
    entry = guard.config.policies[chosen.name].checks.get(check) or {}

    async def score(case: "Case") -> "Verdict":
        return await guard.score(case, policy=chosen)

    async def work() -> int:
        async with guard:
            return await run(
                file,
                store=guard.config.store,
                output=output,
                check=Configured(check, chosen.rules[check], chosen.name, entry),
                policy=policy,
                max_error=max_error,
                confidence=confidence,
                all_labels=all_labels,
                report=report,
                columns=columns or (),
                split=split,
                score=score,
            )

    raise typer.Exit(asyncio.run(work()))


@app.command()
def doctor(
    config: Config = None,
    upstream: Upstream = None,
    rps: Annotated[float, typer.Option(min=0, help="Answers a second, for the projection.")] = 1,
    prompt_tokens: Annotated[int, typer.Option(min=1, help="The size of a typical request.")] = 500,
    answer_tokens: Annotated[int, typer.Option(min=1, help="The size of a typical answer.")] = 200,
) -> None:
    """Validate the configuration, probe the upstream, and project calls and tokens. Exits 1 if a probe fails."""
    from guard.doctor import Traffic, examine

    raise typer.Exit(asyncio.run(examine(config, upstream, Traffic(rps, prompt_tokens, answer_tokens))))


@app.command()
def download(
    config: Config = None,
    demo: Annotated[
        bool | None, typer.Option(help="Fetch the demo model. By default, if there is no upstream.")
    ] = None,
) -> None:
    """Fetch the models that the policies use, so that the guard can start offline. HF_ENDPOINT names a mirror."""
    from guard import inference
    from guard.config import load_config
    from guard.runtime import local_models

    settings = load_config(config)
    needs = local_models(side for served in settings.build_policies().values() for side in served.sides)
    inference.download(settings.inference, needs, settings.upstream.base_url is None if demo is None else demo)
    print("The models are ready.")


@app.command()
def migrate(config: Config = None) -> None:
    """Create the verdict store's tables, or bring them up to date. `serve` does so too."""
    from guard import review
    from guard.config.loading import load_store_settings

    review.migrate(load_store_settings(config))
    print("The store is up to date.")


def main() -> None:
    try:
        app(prog_name="guard")
    except GuardError as error:
        print(f"guard: {error}", file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(2)  # Python's own 1 would read as a verdict on the answers
