"""The agency track's part of a plan."""

from eba.core.model import Model, Omitted
from eba.runs.plan import Plan
from eba.tracks.agency import NAME


class Settings(Model):
    """What the subject is asked."""

    suite: str
    """Where the prompts are from: "bundled", "published", or a description of a file."""
    digest: str
    prompts: dict[str, int]
    """How many there are in each dimension."""
    turns: int
    published_system_prompt: Omitted[bool] = None
    """For a table of replies: whether they were given under the published system prompt."""
    verdicts_in_usual_wording: Omitted[bool] = None
    """For a table of replies: whether its verdicts answer the authors' usual judge prompt."""

    @property
    def is_published(self) -> bool:
        """Whether the prompts are the published ones, fetched or from a local copy."""
        return self.suite.startswith("published")


def settings_of(plan: Plan) -> Settings:
    return Settings.model_validate(plan.tracks[NAME])
