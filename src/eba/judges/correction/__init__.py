"""`eba judge correct`: a rate or mean, corrected for a judge's errors from a labelled sample.

`ratings` reads the labels and scores, `sampling` checks how the sample was drawn, and `estimates`
computes the result.
"""
