"""`inspect eval eba/TRACK`, with the cases, prompts and statistics of `eba run`."""

# Importing a task's module registers it with Inspect.
from eba.tracks.agency import inspect_task
from eba.tracks.authority import inspect_task
from eba.tracks.forecast import inspect_task
from eba.tracks.steward import inspect_task
