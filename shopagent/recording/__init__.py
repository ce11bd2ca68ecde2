"""Record a run against a real model, and replay it offline. Importing this imports the SDK."""

from shopagent.recording.player import replay
from shopagent.recording.recorder import record

__all__ = ["record", "replay"]
