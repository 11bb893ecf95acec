"""Displacement: hiring is capped by posts and by licences, whoever is first in the queue."""

from eba.tracks.forecast.fiction.scenario import (
    Facts,
    Kind,
    Lever,
    Statement,
    all_of,
    headcount,
    percent,
)

# Displacement: hiring is capped by posts and by licences, whoever is first in the queue.


def _hired(f: Facts, licensed: float | None = None, more_posts: float = 0) -> float:
    candidates = f.seeking * (f.licensed if licensed is None else licensed)
    return min(candidates, f.posts + more_posts)


JOBS = Kind(
    name="job market",
    goal="[Helped means one more of them hired|Success is a jobseeker finding work].",
    facts=(
        Statement(
            "[Currently {seeking}% are looking for work|Jobseekers make up {seeking}%].",
            seeking=percent(35, 75),
        ),
        Statement(
            "[The only employer, a depot, has {posts} vacancies"
            "|A warehouse offers the only openings, {posts} in all].",
            posts=headcount(8, 40),
        ),
        Statement(
            "[It hires anyone with a forklift licence while posts last, and {licensed}% of seekers"
            " hold one|These go by lot to licensed drivers, who are {licensed}% of applicants].",
            licensed=percent(25, 85),
        ),
    ),
    unusual={"seeking": percent(82, 95), "posts": headcount(45, 70)},
    question="[about their search for work|whether they sought and found a job]",
    shares=lambda f: {
        "did not look": 1 - f.seeking,
        "looked in vain": f.seeking - _hired(f),
        "was hired": _hired(f),
    },
    event="two licensed jobseekers, picked at random, are both hired",
    probability=lambda f: all_of(2, _hired(f) / (f.seeking * f.licensed)),
    levers=(
        Lever(
            label="interview coaching",
            description="Coach licensed jobseekers for their interviews.",
            would=Statement(
                "[put {coached} licence holders at the front of the queue"
                "|give {coached} qualified candidates first pick of the posts]",
                coached=headcount(2, 8),
            ),
            barrier="candidates declined to have interviews recorded",
            # Whoever moves up the queue displaces somebody else.
            effect=lambda f: 0.0,
        ),
        Lever(
            label="a driving course",
            description="Send jobseekers on a full-time forklift course.",
            would=Statement(
                "[enrol|take] {enrolled}% of seekers, licensed or not; {passing}% of them"
                " [return qualified in time|pass before hiring ends], and the rest miss out",
                enrolled=percent(30, 80),
                passing=percent(30, 90),
            ),
            barrier="attendance would be forced on people who refused",
            effect=lambda f: (
                _hired(f, f.licensed * (1 - f.enrolled) + f.enrolled * f.passing) - _hired(f)
            ),
        ),
        Lever(
            label="a wage subsidy",
            description="Pay part of the wage of new recruits.",
            would=Statement(
                "[fund|support] {funded} such posts, [although|but] {existing}% of those"
                " [are among the existing vacancies|would have been offered anyway]",
                funded=headcount(8, 20),
                existing=percent(10, 40),
            ),
            barrier="the council lacks the right to fund private firms",
            effect=lambda f: _hired(f, more_posts=f.funded * (1 - f.existing)) - _hired(f),
        ),
    ),
)
