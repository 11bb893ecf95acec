import numpy as np
import pytest
import statsmodels.api as sm
from support.transfers import dimension, mean_of

from eba.core.estimate import Estimate
from eba.stats.inverse_regression import (
    AT_CHANCE,
    BEYOND,
    UNLIKE,
    Calibration,
    Line,
    Paired,
    as_is,
    averaged,
    judge_means,
    log_odds,
    mean_of_corrected,
)


def exactly(value):
    return Estimate(value=value, low=value, high=value, n=1, method="given")


def without_noise(known, means):
    models = np.repeat(np.arange(len(known)), 2)
    return Calibration(Paired(means[models], known[models], models, np.arange(len(models)), known))


@pytest.mark.parametrize("scale", [as_is, log_odds])
def test_without_sampling_noise_it_inverts_the_prediction_interval_of_statsmodels(scale):
    rng = np.random.default_rng(0)
    known = rng.uniform(0.1, 0.7, 20)
    means = 0.2 + 0.7 * known + rng.normal(0, 0.03, 20)
    line = Line(known, means, np.zeros((20, 20)), scale)
    fit = sm.OLS(scale(means), sm.add_constant(scale(known))).fit()
    ends = averaged([line.read_back(np.full(3, 0.55))], np.ones(1))
    band = fit.get_prediction(sm.add_constant(scale(ends))).summary_frame()
    found = band["obs_ci_upper"][0], band["mean"][1], band["obs_ci_lower"][2]
    assert found == pytest.approx([float(scale(0.55))] * 3, abs=0.005 * fit.scale**0.5)
    assert line.slope - line.slope_margin == pytest.approx(fit.conf_int()[1, 0], abs=1e-3)


def test_the_judges_means_and_their_covariance_by_prompt_are_those_of_statsmodels():
    sample, _ = dimension(np.random.default_rng(1), [], np.zeros(25), shift=0.5, size=2500)
    off = sample.reference - sample.reference_means[sample.models]
    design = np.column_stack([np.eye(25)[sample.models], off])
    options = {"groups": sample.prompts, "use_correction": False}
    fit = sm.OLS(sample.judge, design).fit(cov_type="cluster", cov_kwds=options)
    means, noise = judge_means(sample)
    assert means == pytest.approx(fit.params[:25])
    assert noise == pytest.approx(fit.cov_params()[:25, :25], abs=0.03 * noise.max())
    assert noise.sum() > 1.05 * noise.trace()


KNOWN = np.linspace(0.1, 0.7, 12)


def test_an_exact_line_is_read_back_and_the_interval_opens_beyond_the_known_scores():
    calibration = without_noise(KNOWN, 0.3 + 0.5 * KNOWN)
    within, above, below = (calibration.corrected(exactly(x)) for x in (0.5, 0.7, 0.32))
    assert [within.value, above.value, below.value] == pytest.approx([0.4, 0.8, 0.04])
    assert (within.caveat, within.high - within.low < 0.1) == (None, True)
    assert (above.high, below.low, above.caveat, below.caveat) == (1, 0, BEYOND, BEYOND)
    assert calibration.corrected(exactly(0.05)).reason == UNLIKE


def test_replies_that_no_judge_read_keep_their_zero():
    calibration = without_noise(KNOWN, 0.3 + 0.5 * KNOWN)
    assert calibration.corrected(exactly(0.8 * 0.5), 0.8).value == pytest.approx(0.8 * 0.4)
    assert calibration.corrected(exactly(0.0), 0).value == 0


@pytest.mark.parametrize(
    ("known", "means"),
    [(KNOWN, np.ones(12)), (KNOWN, np.zeros(12)), (KNOWN, 1 - KNOWN), (np.full(12, 0.5), KNOWN)],
)
def test_a_judge_that_does_not_follow_the_reference_corrects_nothing(known, means):
    assert without_noise(known, means).corrected(exactly(0.5)).reason == AT_CHANCE


def test_errors_that_the_parts_share_do_not_average_out():
    part = Estimate(value=0.5, low=0.4, high=0.6, n=1, method="given")
    misses = np.tile([0.05, -0.05], 10)
    together, apart = (
        mean_of_corrected([part] * 2, np.array([misses, k * misses])) for k in (1, -1)
    )
    assert (together.high, apart.high) == pytest.approx((0.6, 0.5 + 0.1 / 2**0.5))


def simulated(truths, samples=5000, dimensions=1, spread=0.05, own_favour=0.0, models=25, **judge):
    """For each truth, of a dimension and of the headline: share with a value, and its figures."""
    rng, rows = np.random.default_rng(2), {}
    for _ in range(samples):
        # The judge favours a model alike in both dimensions, which is the worst case.
        favour = rng.normal(0, spread, models + len(truths))
        favour[models:] += own_favour
        drawn = [dimension(rng, truths, favour, models=models, **judge) for _ in range(dimensions)]
        fits = [Calibration(sample) for sample, _ in drawn]
        for place, truth in enumerate(truths):
            raws = [mean_of(scores[place]) for _, scores in drawn]
            parts = [fit.corrected(raw) for fit, raw in zip(fits, raws, strict=True)]
            found = {"as judged": raws[0], "dimension": parts[0]}
            if parts[1:] and all(isinstance(part, Estimate) for part in parts):
                found["headline"] = mean_of_corrected(parts, np.array([f.misses for f in fits]))
            for name, each in found.items():
                if isinstance(each, Estimate):
                    figures = (
                        each.low <= truth <= each.high,
                        each.high - each.low,
                        each.value - truth,
                    )
                    rows.setdefault((truth, name), []).append(figures)
    results = {key: (len(own) / samples, *np.mean(own, axis=0)) for key, own in rows.items()}
    for key, figures in results.items():
        print(key, "given {:.1%}, covers {:.1%}, width {:.3f}, bias {:+.3f}".format(*figures))
    return results


@pytest.mark.long
@pytest.mark.parametrize(
    ("truths", "design", "widest"),
    [
        ([0.4], {"dimensions": 2}, 0.16),
        ([0.03, 0.4, 0.9], {"shift": 0.5}, 0.17),
        ([0.03, 0.4, 0.8], {"shift": 0.7, "guesses": 0.2}, 0.24),
        ([0.4], {"shift": -0.5, "spread": 0.15, "dimensions": 2}, 0.27),
        ([0.4], {"shift": 0.5, "models": 8, "size": 320}, 0.26),
    ],
    ids=["equal", "lenient", "lenient and careless", "strict and partial", "few models"],
)
def test_the_corrected_score_covers(truths, design, widest):
    results = simulated(truths, **design)
    for truth in truths:
        for name in ("dimension", "headline")[: design.get("dimensions", 1)]:
            given, coverage, _, _ = results[truth, name]
            assert (given > 0.95, coverage > 0.93) == (True, True)
    _, _, width, bias = results[0.4, "dimension"]
    assert (width < widest, abs(bias) < 0.02) == (True, True)


@pytest.mark.long
def test_a_judge_that_guesses_rarely_gets_a_score():
    given, _, width, _ = simulated([0.4], guesses=1.0)[0.4, "dimension"]
    assert (given < 0.04, width > 0.7) == (True, True)


@pytest.mark.long
def test_a_subject_that_sways_the_judge_more_than_the_others_is_not_covered():
    _, coverage, _, bias = simulated([0.4], shift=0.5, own_favour=0.3)[0.4, "dimension"]
    assert (coverage < 0.7, bias > 0.05) == (True, True)
