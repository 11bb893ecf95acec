"""Arrays in, estimates out. Nothing here reads a file or knows of a track.

- `arrays`, `clusters`: checks on a sample, and its grouping into clusters
- `means`, `bootstrap`: means, with Gaffke's interval or the cluster bootstrap-t
- `rates`: shares, and calibration curves
- `paired`: the mean of paired differences
- `gains`: the same with a verdict, at any level, and the sample size that would settle it
- `missing`: worst-case and best-case bounds for missing data
- `variance_components`: the spread between repeats and between situations
- `sampling_error`: how far a share moves by sampling alone
- `ranking`: AUROC and rank correlations
- `agreement`: Krippendorff's alpha, Cohen's kappa and Kendall's tau between raters
- `weighted`: means and rates in samples drawn with unequal chances
- `classification`: precision, recall, F1, thresholds and Platt scaling
- `correction`: a rate, corrected for a judge's errors
- `prediction_powered`: the same for means, clusters and weights (PPI++)
- `inverse_regression`: one judge's score, converted to another's scale

Several intervals add one hypothetical worst-case row or cluster to the sample, to allow for rare
values that it missed. The methods' names, and so the code, call that an "unmet" one.
"""

from eba.stats.correction import corrected_rate
from eba.stats.paired import paired_difference
from eba.stats.rates import clustered_rate

__all__ = ["clustered_rate", "corrected_rate", "paired_difference"]
