"""The configuration: each part's own settings, composed, read from YAML and the environment."""

from guard.config.loading import Source, load_config
from guard.config.model import Client, Config, Limits, Webhook
from guard.config.policies import ServedPolicy, StreamMode

__all__ = ["Client", "Config", "Limits", "ServedPolicy", "Source", "StreamMode", "Webhook", "load_config"]
