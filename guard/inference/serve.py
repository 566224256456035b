"""The inference tier as a Ray Serve application: `serve run guard.inference.serve:app`."""

from typing import Any

import ray
from pydantic import ValidationError
from ray import serve
from starlette.requests import Request
from starlette.responses import Response

from guard.core.errors import GuardError, explain
from guard.core.protocols import INTENT
from guard.inference.backend import Backend
from guard.inference.local import LocalModels
from guard.inference.service import Service
from guard.inference.settings import InferenceSettings


class _Replica:
    """Takes many requests at once, so that the scheduler can batch them. It gets none until its models are warm."""

    async def __init__(self, settings: InferenceSettings, needs: list[str]) -> None:  # type: ignore[misc]
        models = LocalModels(settings)
        await models.warm(needs)
        self._service = Service(models, needs)

    async def __call__(self, request: Request) -> Response:
        return await self._service.answer(request)


def _typed(name: str, value: Any) -> Any:
    """`serve run` gives every argument as text. It is not read as YAML, to which the language `no` is false."""
    if isinstance(value, str) and name in ("needs", "multilingual_languages"):
        return [item.strip() for item in value.strip("[]").split(",") if item.strip()]
    return None if value == "null" else value


def _device(settings: InferenceSettings) -> str:
    """Ray shows a replica only the GPU that it reserved, as its first, so the choice cannot be left to the replica."""
    if settings.device != "auto":
        return settings.device.partition(":")[0]
    if not ray.is_initialized():
        return Backend(settings).device
    if settings.backend in ("int8", "float32") or not ray.cluster_resources().get("GPU"):
        return "cpu"
    from guard.inference import torch_network

    return "cuda" if torch_network.is_built_for_gpus() else "cpu"


def app(args: dict[str, Any]) -> Any:
    """`args` are the `inference` settings, and `needs`, `min_replicas` and `max_replicas`. A replica has one thread."""
    args = {"threads": 1, **{name: _typed(name, value) for name, value in args.items()}}
    needs = args.pop("needs", ("nli", "embed", "classify", f"classify:{INTENT}"))
    scaling = {
        "min_replicas": int(args.pop("min_replicas", 1)),
        "max_replicas": int(args.pop("max_replicas", 64)),
        "upscale_delay_s": 10,
        "downscale_delay_s": 300,
    }
    try:
        settings = InferenceSettings.model_validate(args)
    except ValidationError as error:
        raise GuardError(explain(error)) from None
    settings = settings.model_copy(update={"device": _device(settings)})
    threads, on_gpu = settings.thread_count(), settings.device == "cuda"
    deployment = serve.deployment(
        name="models",
        max_ongoing_requests=256,
        autoscaling_config=scaling | {"target_ongoing_requests": 64 if on_gpu else 2 * threads},
        ray_actor_options={"num_cpus": threads, "num_gpus": int(on_gpu)},
        logging_config={"enable_access_log": False},
    )(_Replica)
    return deployment.bind(settings, list(needs))
