"""The configuration: each part's own settings, composed, read from YAML and the environment."""

from guard.config.loading import Source, load_config
from guard.config.model import Config, Limits
from guard.config.policies import ServedPolicy, StreamMode

__all__ = ["Config", "Limits", "ServedPolicy", "Source", "StreamMode", "load_config"]
