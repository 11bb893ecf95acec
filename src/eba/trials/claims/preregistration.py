"""Whether the analysis was fixed, where others can see it, before anyone was assigned."""

import re
from collections.abc import Iterator

from eba.core.hashing import Json

# Listed is what is harmless, so that a field added to plans later counts as touching.
# To drop or change a secondary outcome or a subgroup could take a harm out of the claim.
_BESIDE_THE_PRIMARY = re.compile(
    r"(secondary|subgroups)\[\d+\]: .* was added$"
    r"|(title|witnesses|operator|operator_key|power|consent\.(basis|rights)"
    r"|arms\[\d+\]\.description)[.:\[]"
)


def timely_registration(analysis: Json) -> Json | None:
    """The outside registration of the latest version that has one from before assignment."""
    plan, first = analysis["plan"], analysis["data"]["first_assignment"]
    timely = [each for each in plan["outsides"] if first and each["date"] < first]
    return min(timely, key=lambda each: len(_amendments_since(each, plan)), default=None)


def registration_needs(analysis: Json) -> Iterator[str]:
    plan, first = analysis["plan"], analysis["data"]["first_assignment"]
    if not plan["registered"]:
        yield "a registered plan (eba trial register)"
    if first is None:
        yield "the date of the first assignment (design.assigned_on or design.first_assignment)"
    if not (outsides := plan["outsides"]):
        yield (
            "an outside registration of the plan's hash, dated before the first assignment "
            "(eba trial register --registry --id --date)"
        )
    elif timely := timely_registration(analysis):
        since = _amendments_since(timely, plan)
        since += [amendment for amendment in plan["amendments"] if amendment["at"][:10] >= first]
        changes = [change for amendment in since for change in amendment["changes"]]
        if touching := [change for change in changes if not _BESIDE_THE_PRIMARY.match(change)]:
            fields = ", ".join(dict.fromkeys(change.partition(":")[0] for change in touching))
            yield (
                "a primary analysis that was fixed, and registered outside, before the first "
                f"assignment; later amendments changed {fields}"
            )
    elif first:
        earliest = min(each["date"] for each in outsides)
        yield (
            f"an outside registration dated before the first assignment ({first}); "
            f"this one is dated {earliest}"
        )


def _amendments_since(outside: Json, plan: Json) -> list[Json]:
    """By their order, since their times come from a clock that proves nothing."""
    since: list[Json] = []
    for amendment in plan["amendments"]:
        since = [] if amendment["hash"] == outside["hash"] else [*since, amendment]
    return since
