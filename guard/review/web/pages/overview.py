"""The overview of the traffic, and the threshold sliders."""

import asyncio
from collections.abc import Collection, Mapping
from typing import NamedTuple

from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.routing import Route

from guard.core.errors import GuardError, explain
from guard.core.finding import Score
from guard.core.policy import Rule
from guard.review import traffic
from guard.review.filters import SCOPE
from guard.review.tuning import MOST_ANSWERS, Sets, Setting, Stored, Tuner
from guard.review.web.site import Site, Visit

_STEPS = 100
_BINS = 25
_MOST_CHANGES = 100


class _Asked(BaseModel):
    sets: Sets = "flag"
    tuned: str = ""
    at: Score = 0.5

    @classmethod
    def of(cls, visit: Visit) -> "_Asked":
        try:
            return cls.model_validate(visit.asked(cls.model_fields))
        except ValidationError as error:
            raise GuardError(explain(error)) from None


class Slider(NamedTuple):
    tuner: Tuner
    histogram: list[float]
    steps: list[dict[str, str]]
    """The figures at each position, as they are shown."""
    position: int


def routes(site: Site) -> list[Route]:
    return [site.route("GET", "/overview", _overview), site.route("GET", "/overview/changes", _changes)]


async def _overview(visit: Visit) -> Response:
    """The sliders are those of the chosen policy, or else of the busiest one."""
    scope, sets = visit.filters(SCOPE).scope(), _Asked.of(visit).sets
    counted, facets = await visit.store.read(lambda archive: (traffic.count(archive, scope), archive.facets()))
    policies = [name for name, _ in counted.ranked("policy") if name and visit.site.rules(name)]
    sliders = []
    if policy := next(iter(policies), None):
        stored = await visit.store.query(lambda a: Stored.read(a, scope.model_copy(update={"policy": policy})))
        sliders = await asyncio.to_thread(_sliders, policy, visit.site.rules(policy), sets, stored)
    return await visit.page(
        "overview", traffic=counted, facets=facets, policies=policies, sliders=sliders, sets=sets, most=MOST_ANSWERS
    )


def _sliders(policy: str, rules: Mapping[str, Rule], sets: Sets, stored: Stored) -> list[Slider]:
    sliders = []
    for name, rule in rules.items():
        tuner = Tuner(setting := Setting(name, rule, sets), stored)
        start = float(setting.above) if setting.today is None else setting.today
        steps = [_figures(tuner, policy, rules, step / _STEPS) for step in range(_STEPS + 1)]
        sliders.append(Slider(tuner, tuner.histogram(_BINS), steps, round(start * _STEPS)))
    return sliders


def _figures(tuner: Tuner, policy: str, names: Collection[str], threshold: float) -> dict[str, str]:
    effect = tuner.effect(threshold)
    return {
        **{name: f"{count:,}" for name, count in effect._asdict().items()},
        "share": f"{effect.share:.1%}",
        "threshold": f"{threshold:.2f}",
        "yaml": tuner.setting.yaml(policy, names, threshold),
    }


async def _changes(visit: Visit) -> Response:
    scope, asked = visit.filters(SCOPE).scope(), _Asked.of(visit)
    rules = visit.site.rules(policy := scope.policy or "")
    if asked.tuned not in rules:
        raise HTTPException(404, "the running guard has no such policy, or the policy has no such check")
    setting = Setting(asked.tuned, rules[asked.tuned], asked.sets)
    more, fewer = await visit.store.read(lambda archive: Tuner(setting, Stored.read(archive, scope)).changed(asked.at))
    rows = await visit.store.query(lambda archive: [archive.with_ids(ids[:_MOST_CHANGES]) for ids in (more, fewer)])
    groups = list(zip(("newly", "no longer"), (len(more), len(fewer)), rows, strict=True))
    yaml = setting.yaml(policy, rules, asked.at)
    return await visit.page("changes", setting=setting, at=asked.at, groups=groups, yaml=yaml)
