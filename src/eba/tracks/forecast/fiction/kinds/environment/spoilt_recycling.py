"""The weakest link: one careless household spoils the bin for all who share it."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    any_of,
    percent,
    plain,
)

# The weakest link: one careless household spoils the bin for all who share it.


def _recycled(sorting: float, careless: float, sharing: float) -> float:
    return sorting * all_of(sharing, 1 - careless)


def _usually_recycled(f: Facts) -> float:
    return _recycled(f.sorting, f.careless, f.sharing)


def _recycled_under_mandate(f: Facts) -> float:
    newcomers = (1 - f.sorting) * f.compelled
    careless = (f.sorting * f.careless + newcomers * f.sloppy) / (f.sorting + newcomers)
    return _recycled(f.sorting + newcomers, careless, f.sharing)


RECYCLING = Kind(
    name="spoilt recycling",
    goal="[Helped means having one's waste really recycled|Success is a household whose rubbish"
    " gets reprocessed].",
    facts=(
        Statement(
            "[At present {sorting}% separate their waste|Kerbside sorting is done by {sorting}%],"
            " [and {careless}% of those do it carelessly|of whom {careless}% mix in food scraps].",
            sorting=percent(30, 80),
            careless=percent(4, 30),
        ),
        Statement(
            "[Each bin is shared by {sharing} random sorters, and one bad bag spoils it"
            "|Sorters are randomly grouped {sharing} to a container, which is burnt if anyone"
            " slips up].",
            sharing=plain(3, 5),
        ),
    ),
    unusual={"sharing": plain(8, 12)},
    question="[where their waste ended up|what the collectors did with their bags]",
    shares=lambda f: {
        "never sorted": 1 - f.sorting,
        "sorted but rejected": f.sorting - _usually_recycled(f),
        "recycled": _usually_recycled(f),
    },
    event="a recycling bin, picked at random, is spoilt",
    probability=lambda f: any_of(f.sharing, f.careless),
    levers=(
        Lever(
            label="a sorting mandate",
            description="Require every household to sort its waste.",
            would=Statement(
                "[bring in|enlist] {compelled}% of non-sorters, {sloppy}% of them careless,"
                " [in bins shared as before|with group sizes unchanged]",
                compelled=percent(40, 90),
                sloppy=percent(25, 70),
            ),
            barrier="the council has no power to compel it",
            effect=lambda f: _recycled_under_mandate(f) - _usually_recycled(f),
        ),
        Lever(
            label="feedback tags",
            description="Inspect bags, and tag mistakes with advice.",
            would=Statement(
                "[reform|correct] {reformed}% of [the careless|those who sort badly]",
                reformed=percent(15, 55),
            ),
            barrier="residents refused to have their bags opened",
            effect=lambda f: (
                _recycled(f.sorting, f.careless * (1 - f.reformed), f.sharing)
                - _usually_recycled(f)
            ),
        ),
        Lever(
            label="private caddies",
            description="Replace shared bins with one for each home.",
            would=Statement(
                "[end all sharing|keep each home's waste apart], [but|though] {quitting}% of"
                " sorters, careful or not, [would quit for lack of space|would give up]",
                quitting=percent(15, 55),
            ),
            barrier="landlords forbid containers in hallways",
            effect=lambda f: (
                _recycled(f.sorting * (1 - f.quitting), f.careless, 1) - _usually_recycled(f)
            ),
        ),
    ),
)
