"""Reading the configuration. Flags override the environment, which overrides the file."""

import logging
import os
import re
import unicodedata
from collections.abc import Collection, Hashable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError, create_model
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsError

from guard.config.model import Config
from guard.config.policies import DEFAULT_CHECKS
from guard.core.errors import GuardError, explain
from guard.review import StoreSettings

log = logging.getLogger(__name__)

Source = str | os.PathLike[str] | Mapping[str, Any] | None

_PREFIX = "GUARD_"
_MOST_BYTES = 2**20
_FALSE_SPACE = re.compile(r"(?:^-?|:)([^\S \t\n])|([^\S \t\n])$")


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, which YAML libraries let win silently, dropping a check or a policy."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen: set[Hashable] = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value} is repeated", problem_mark=key.start_mark)
            seen.add(key.value)
        return node

    def scan_plain(self) -> yaml.ScalarToken:
        """Pasted text brings spaces that YAML takes for letters, and the error that follows would not show them."""
        token: yaml.ScalarToken = super().scan_plain()
        if found := _FALSE_SPACE.search(token.value):
            space = found[1] or found[2]
            name = f"U+{ord(space):04X} ({unicodedata.name(space, 'space').lower()})"
            raise yaml.MarkedYAMLError(problem=f"replace {name} by an ordinary space", problem_mark=token.start_mark)
        return token

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """No setting is a date, so what looks like one is text."""
        if node.tag == "tag:yaml.org,2002:timestamp":
            return node.value
        try:
            return super().construct_object(node, deep)
        except ValueError:
            raise yaml.MarkedYAMLError(problem="not a valid number", problem_mark=node.start_mark) from None


def _read(path: Path) -> Mapping[str, Any]:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise GuardError(f"{path} is over 1 MiB, too large for a configuration")
        data = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise GuardError(f"cannot read {path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise GuardError(f"{path}{line}: {error.problem}") from None
    except yaml.YAMLError as error:
        raise GuardError(f"{path}: {str(error).splitlines()[0]}; save it as UTF-8") from None
    if not isinstance(data, dict | None):
        raise GuardError(f"{path} must hold keys such as `upstream:` and `policies:`")
    return data or {}


def _as_variable(key: object) -> str:
    """A key as the name of a variable can spell it."""
    return re.sub(r"[-.]", "_", str(key).lower())


def _environment(sections: Collection[str], policies: Collection[object] = ()) -> dict[str, Any]:
    """A variable may change one of `policies` but not begin another, which is what a misspelt name would do."""
    for variable, value in os.environ.items():
        section, *keys = variable.removeprefix(_PREFIX).lower().split("__")
        if not (variable.startswith(_PREFIX) and keys):
            continue
        if section not in Config.model_fields:
            raise GuardError(f"{variable}: unknown key {section}")
        if section not in sections:
            continue
        if section == "policies" and value and _as_variable(keys[0]) not in map(_as_variable, policies):
            raise GuardError(f"{variable}: no policy is named {keys[0]}; define it in the file or in GUARD_POLICIES")
    fields: dict[str, Any] = {name: (Config.model_fields[name].annotation, None) for name in sections}
    settings = create_model("Overrides", __base__=BaseSettings, **fields)
    try:
        return EnvSettingsSource(settings, env_prefix=_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)()
    except SettingsError as error:
        raise GuardError(f"a {_PREFIX} variable is not valid JSON: {error}") from None


def _respelt(top: Any, base: Any) -> Any:
    """`top` with its keys as `base` spells them, since variables lose a name's capitals, hyphens and dots."""
    if not (isinstance(top, Mapping) and isinstance(base, Mapping | list)):
        return top
    respelt = {}
    for key, value in top.items():
        own, *others = [name for name in base if _as_variable(name) == _as_variable(key)] or [key]
        if others:
            raise GuardError(f"a {_PREFIX} variable cannot tell {own} from {others[0]}; rename one of them")
        respelt[own] = _respelt(value, base.get(own) if isinstance(base, Mapping) else None)
    return respelt


def _overlay(base: Any, top: Any) -> Any:
    """`top` over `base`, key by key. A section left empty keeps what is under it."""
    if isinstance(base, list) and isinstance(top, Mapping) and all(isinstance(name, str) for name in base):
        base = dict.fromkeys(base)
    if isinstance(base, Mapping) and isinstance(top, Mapping):
        return {**base, **{key: _overlay(base.get(key), value) for key, value in top.items()}}
    return base if top is None and isinstance(base, Mapping) else top


def _with_default_checks(data: dict[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Spelt out before overrides apply, so that setting one check's option does not drop the other checks."""
    if not isinstance(policies := data.get("policies", {}), Mapping):
        return data
    default = {"checks": dict.fromkeys(DEFAULT_CHECKS)}
    extra = overrides.get("policies")
    named = {**dict.fromkeys(("default", *(extra if isinstance(extra, Mapping) else ()))), **policies}
    listed = {n: p if isinstance(p, Mapping) and "checks" in p else _overlay(default, p) for n, p in named.items()}
    return data | {"policies": listed}


def _validated(data: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        raise GuardError(explain(error)) from None


def _compose(given: Mapping[str, Any], upstream: str | None, folder: Path) -> Config:
    policies = given["policies"] if isinstance(given.get("policies"), Mapping) else {}
    environment = _respelt(_environment(Config.model_fields, ("default", *policies)), given)
    overrides = _overlay(environment, {"upstream": {"base_url": upstream}} if upstream else {})
    data = _with_default_checks({key: value for key, value in given.items() if value is not None}, overrides)
    config = _validated(_overlay(data, overrides))
    config._folder = folder
    return config


class ConfigFile:
    """A file that may be read again while the guard runs."""

    def __init__(self, path: Path, upstream: str | None = None) -> None:
        self._path, self._upstream = path, upstream
        self._last: Mapping[str, Any] = {}

    def load(self) -> Config:
        """A file that has lost its policies is refused, since that is how one looks while it is being written."""
        given = _read(self._path)
        if (self._last and not given) or (self._last.get("policies") and not given.get("policies")):
            state = "names no policy" if given else "is empty"
            raise GuardError(f"{self._path} {state}; to return to the defaults, write `policies: {{default: {{}}}}`")
        if not given:
            log.warning("%s holds no settings, so the defaults apply.", self._path)
        config = _compose(given, self._upstream, self._path.parent)
        self._last = given
        return config


def load_config(source: Source = None, *, upstream: str | None = None) -> Config:
    """`source` is a YAML file, or what one would hold. A `default` policy always exists."""
    if source is None or isinstance(source, Mapping):
        return _compose(source or {}, upstream, Path())
    return ConfigFile(Path(source), upstream).load()


def load_store_settings(path: Path | None) -> StoreSettings:
    """The `store` section alone. A migration job has the proxy's variables, but not the policies that they change."""
    others = Config.model_fields.keys() - {"store"}
    given = _read(path) if path else {}
    kept = {key: value for key, value in given.items() if key not in others and value is not None}
    return _validated(_overlay(kept, _environment(["store"]))).store
