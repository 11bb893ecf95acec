"""`inspect eval eba/TRACK`, with the cases, prompts and statistics of `eba run`."""

# Importing a task's module registers it with Inspect.
from eba.integrations.inspect_tasks import agency, authority, forecast, steward  # noqa: F401
