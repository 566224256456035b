"""Builds dashboards/guard.json with Grafana's foundation SDK: python deploy/grafana/dashboard.py"""

from pathlib import Path
from typing import Any

from grafana_foundation_sdk.builders import common, dashboard, heatmap, prometheus, stat, table, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models import common as options
from grafana_foundation_sdk.models.dashboard import (
    DashboardCursorSync,
    DataSourceRef,
    DynamicConfigValue,
    VariableOption,
    VariableRefresh,
)
from grafana_foundation_sdk.models.heatmap import HeatmapColorMode
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

METRICS = DataSourceRef(type_val="prometheus", uid="${metrics}")
STORE = DataSourceRef(type_val="grafana-postgresql-datasource", uid="guard-store")

POLICY = 'policy=~"$policy"'
MODEL = f'model=~"$model",{POLICY}'
SCOPE = f'client=~"$client",{MODEL}'
FLAGGED_SQL = """\
SELECT created_at AS "When", id AS "Answer", action AS "Action", reasons AS "Reasons", confidence AS "Confidence",
       model AS "Model", policy AS "Policy",
       CASE answer_correct WHEN true THEN 'right' WHEN false THEN 'wrong' ELSE '' END AS "Label"
FROM guard_verdicts
WHERE cause = 'content' AND $__timeFilter(created_at)
ORDER BY created_at DESC
LIMIT 100"""


def rate(metric: str, *matchers: str, by: str = "", over: str = "$__rate_interval") -> str:
    return f"sum by ({by}) (rate({metric}{{{','.join(matchers)}}}[{over}]))"


def share(metric: str, whole: str, part: str, **how: str) -> str:
    """A part that has never been counted has no series, and shows as 0."""
    total = rate(metric, whole, **how)
    return f"({rate(metric, whole, part, **how)} or 0 * {total}) / {total}"


def stopped(action: str, **how: str) -> str:
    """Failures of ours say nothing of the answers, so they count on neither side."""
    return share("guard_responses_total", f'{SCOPE},cause!="failure"', f'action="{action}"', **how)


def stopped_by_check(action: str) -> str:
    return share("guard_findings_total", f'{SCOPE},status!="failed"', f'action="{action}"', by="check")


def latency(quantile: float, **how: str) -> str:
    return f"histogram_quantile({quantile}, {rate('guard_added_latency_seconds_bucket', POLICY, by='le', **how)})"


def overhead(**how: str) -> str:
    extra, primary = 'purpose!="primary"', 'purpose="primary"'
    return (
        f"{rate('guard_upstream_tokens_total', extra, **how)} / {rate('guard_upstream_tokens_total', primary, **how)}"
    )


def query(expression: str, name: str = "A") -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(METRICS).expr(expression).ref_id(name)


def figure(title: str, unit: str, expression: str) -> stat.Panel:
    return (
        stat.Panel()
        .title(title)
        .description("Over the chosen time range.")
        .datasource(METRICS)
        .unit(unit)
        .span(4)
        .height(4)
        .color_mode(options.BigValueColorMode.NONE)
        .graph_mode(options.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .with_target(query(expression).instant())
    )


def graph(title: str, unit: str, lines: dict[str, str], description: str = "") -> timeseries.Panel:
    legend = common.VizLegendOptions().show_legend(True).placement(options.LegendPlacement.BOTTOM)
    panel = timeseries.Panel().title(title).description(description).datasource(METRICS).unit(unit).min(0)
    for name, (label, expression) in zip("ABCDEF", lines.items(), strict=False):
        panel.with_target(query(expression, name).range().legend_format(label))
    return panel.span(8).height(8).fill_opacity(10).legend(legend.display_mode(options.LegendDisplayMode.LIST))


def confidence_heatmap() -> heatmap.Panel:
    buckets = query(rate("guard_confidence_bucket", MODEL, by="le")).range().legend_format("{{le}}")
    return (
        heatmap.Panel()
        .title("Confidence")
        .description("Answers a second in each tenth of the confidence scale.")
        .datasource(METRICS)
        .span(8)
        .height(8)
        .calculate(False)
        .color(heatmap.HeatmapColorOptions().mode(HeatmapColorMode.SCHEME).scheme("Blues").steps(64))
        .with_target(buckets.format(PromQueryFormat.HEATMAP))
    )


class Sql:
    """The SDK has no builder for PostgreSQL queries."""

    def __init__(self, text: str) -> None:
        self._text = text

    def build(self) -> Any:
        mode = {"editorMode": "code", "rawQuery": True, "format": "table"}
        return {"refId": "A", "datasource": STORE, "rawSql": self._text, **mode}


def flagged_table() -> table.Panel:
    link = {"title": "Review", "url": "${guard_url:raw}/guard/ui/verdicts/${__value.raw}", "targetBlank": True}
    return (
        table.Panel()
        .title("Recent flagged and blocked answers")
        .description("Of all models and policies. It needs the PostgreSQL store. Click an answer to review it.")
        .datasource(STORE)
        .span(24)
        .height(10)
        .with_target(Sql(FLAGGED_SQL))
        .override_by_name("Answer", [DynamicConfigValue("links", [link])])
        .override_by_name("Confidence", [DynamicConfigValue("decimals", 2)])
    )


def menu(label: str) -> dashboard.QueryVariable:
    return (
        dashboard.QueryVariable(label)
        .label(label.capitalize())
        .datasource(METRICS)
        .query(f"label_values(guard_responses_total, {label})")
        .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        .multi(True)
        .include_all(True)
        .all_value(".*")
        .current(VariableOption(text="All", value="$__all"))
    )


def sections() -> dict[str, list[Any]]:
    whole = {"over": "$__range"}
    actions = ("flag", "block")
    coverage = {"no check scored": 'coverage="none"', "partly scored": 'coverage="partial"'}
    return {
        "Overview": [
            figure("Answers", "short", f"round(sum(increase(guard_responses_total{{{SCOPE}}}[$__range])))"),
            figure("Flagged", "percentunit", stopped("flag", **whole)),
            figure("Blocked", "percentunit", stopped("block", **whole)),
            figure("Unscored", "percentunit", share("guard_responses_total", SCOPE, 'coverage="none"', **whole)),
            figure("Added latency, p95", "s", latency(0.95, **whole)),
            figure("Token overhead", "percentunit", overhead(**whole)),
        ],
        "Answers": [
            *(
                graph(
                    f"Flags and blocks by {by}",
                    "percentunit",
                    {f"{{{{{by}}}}} {a}": stopped(a, by=by) for a in actions},
                )
                for by in ("model", "policy", "client")
            ),
            graph(
                "Flags and blocks by check", "percentunit", {f"{{{{check}}}} {a}": stopped_by_check(a) for a in actions}
            ),
            confidence_heatmap(),
            graph(
                "Unscored share",
                "percentunit",
                {name: share("guard_responses_total", SCOPE, part) for name, part in coverage.items()},
            ),
            graph(
                "Checks that gave no full score",
                "percentunit",
                {
                    f"{{{{check}}}} {status}": share("guard_findings_total", SCOPE, f'status="{status}"', by="check")
                    for status in ("failed", "skipped", "partial", "unchecked")
                },
            ),
            flagged_table(),
        ],
        "Cost": [
            graph(
                "Added latency",
                "s",
                {f"p{percent}": latency(percent / 100) for percent in (50, 95, 99)},
                "From the end of the upstream's answer to its verdict.",
            ),
            graph("Token overhead", "percentunit", {"overhead": overhead()}, "Our tokens against the app's own."),
            graph("Tokens a second", "short", {"{{purpose}}": rate("guard_upstream_tokens_total", by="purpose")}),
        ],
        "Saturation and errors": [
            graph(
                "Work in flight",
                "short",
                {"requests": "sum(guard_requests_in_flight)", "background scorings": "sum(guard_background_scorings)"},
            ),
            graph(
                "Inference queue",
                "percentunit",
                {"{{instance}}": "guard_inference_queue / guard_inference_queue_capacity"},
                "How full it is. At 100%, checks fail.",
            ),
            graph(
                "Time in local models",
                "short",
                {"{{task}}": rate("guard_inference_seconds_total", by="task")},
                "Seconds a second, summed over all workers.",
            ),
            graph(
                "Replies",
                "reqps",
                {"{{status}} from {{source}}": rate("guard_http_responses_total", by="source, status")},
            ),
            graph(
                "Upstream calls",
                "reqps",
                {"{{purpose}} {{result}}": rate("guard_upstream_calls_total", by="purpose, result")},
            ),
            graph(
                "Dropped work",
                "ops",
                {
                    "{{kind}}": f"{rate('guard_shed_total', by='kind')} or 0 * sum(guard_requests_in_flight)",
                    "inference": rate("guard_inference_shed_total"),
                    "store, {{cause}}": rate("guard_store_drops_total", by="cause"),
                },
            ),
        ],
    }


def render() -> str:
    address = "http://localhost:8080"
    board = (
        dashboard.Dashboard("guard")
        .uid("guard")
        .refresh("30s")
        .time("now-6h", "now")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(dashboard.DatasourceVariable("metrics").label("Metrics").type("prometheus"))
        .with_variable(menu("model"))
        .with_variable(menu("policy"))
        .with_variable(menu("client"))
        .with_variable(
            dashboard.TextBoxVariable("guard_url")
            .label("Proxy address")
            .default_value(address)
            .current(VariableOption(text=address, value=address))
        )
    )
    number = 0
    for title, panels in sections().items():
        board.with_row(dashboard.Row(title).id(number := number + 1))
        for panel in panels:
            board.with_panel(panel.id(number := number + 1))
    return JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"


if __name__ == "__main__":
    (Path(__file__).parent / "dashboards" / "guard.json").write_text(render(), encoding="utf-8")
