"""`eba judge calibrate`: how well a judge's scores predict labels, and whether that still holds.

`sample` reads the labelled rows under one of the table's `rubrics`. `calibrate` fits thresholds by
`cross_validation`, which gives each judge's `predictions`, and `assessment` measures those.
`saved` stores the fit. `check` applies it to new labels, and runs the tests in `drift`.
"""
