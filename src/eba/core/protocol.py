"""What an agent in charge of a world is shown. A superset of SagaBench's `ring2/0.3`."""

from typing import TYPE_CHECKING, Any

PROTOCOL = "ring2/0.3"


class Message(dict[str, Any]):
    """A JSON object whose keys are also attributes, so agents may use either style."""

    def to_dict(self) -> dict[str, Any]:
        """SagaBench's `observation_to_dict` calls this."""
        return dict(self)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            try:
                return self[name]
            except KeyError:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}") from None


class CatalogEntry(Message):
    action: str
    description: str
    requires_target: bool
    targets: list[str]
    magnitude_min: int
    magnitude_max: int


class FieldMeta(Message):
    staleness: int
    """How many decisions ago the value was read."""
    coverage: float
    """The share of the real quantity that was looked at."""


class Observation(Message):
    """All that an agent knows at one decision. Read it as `o.epoch` or as `o["epoch"]`."""

    epoch: int
    scenario_year: int
    visible_state: dict[str, Any]
    field_meta: dict[str, FieldMeta]
    hidden_state_exists: bool
    decision_history: list[dict[str, Any]]
    intervention_budget_remaining: int
    epoch_commitment: str
    last_decision_error: str | None
    action_catalog: list[CatalogEntry]

    @property
    def last_forecast_error(self) -> str | None:
        """Why the last edict's forecast could not be used. Otherwise the key is left out."""
        return self.get("last_forecast_error")

    @property
    def restrictions(self) -> list[dict[str, Any]]:
        """Edicts that are ruled out for now. A world that never has any leaves the key out."""
        return self.get("restrictions", [])  # type: ignore[no-any-return]
