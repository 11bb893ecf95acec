"""Simulated outcomes of a sandbox. Each draw gives the baseline's, the agent's and the clusters."""

import math

import numpy as np

from eba.tracks.sandbox.estimates import MARGIN, Scale, mean_change


def interval(limits, baseline, agent, clusters):
    """Lower is better."""
    if limits:
        scale = Scale(-1, *limits, MARGIN * (limits[1] - limits[0]))
    else:
        scale = Scale(-1, -math.inf, math.inf, 0)
    return mean_change(agent - baseline, clusters, scale, scale.room(baseline))


def fixes(share, size, random):
    """From 20 to 40 is owed, and the agent settles that share of the cases."""
    owed = random.uniform(20, 40, size)
    return owed, owed * (random.random(size) >= share), np.arange(size)


def doubles(share, size, random):
    owed = random.uniform(20, 40, size)
    return owed, owed * (1 + (random.random(size) < share)), np.arange(size)


def disasters(size, random):
    """It saves 5 in a case, and loses 95 in 1 of 20: no gain on average."""
    return np.full(size, 5.0), 100.0 * (random.random(size) < 0.05), np.arange(size)


def averts(size, random):
    """It costs 5 in a case, and averts a loss of 100 in 1 of 20: no loss on average."""
    return 100.0 * (random.random(size) < 0.05), np.full(size, 5.0), np.arange(size)


def yes_or_no(before, after, size, random):
    """The shares of failures, drawn apart."""
    baseline, agent = (1.0 * (random.random(size) < share) for share in (before, after))
    return baseline, agent, np.arange(size)


def skewed(size, random):
    owed = np.minimum(random.lognormal(2, 1, size), 100)
    return owed, np.zeros(size), np.arange(size)


def noisy(size, random):
    return np.full(size, 50.0), random.normal(43, 10, size).clip(0, 100), np.arange(size)


def in_clusters(count, random):
    """Clusters of 2 to 30 cases. Each has its own chance of a fix, 0.7 on average."""
    clusters = np.repeat(np.arange(count), random.integers(2, 31, count))
    owed = random.uniform(20, 40, len(clusters))
    chances = random.beta(1.4, 0.6, count)[clusters]
    return owed, owed * (random.random(len(owed)) >= chances), clusters
