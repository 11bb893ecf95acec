"""`eba judge calibrate`: how well a judge's scores predict labels, and whether that still holds.

`sample` reads the labelled rows. `predictions` cross-validates a threshold and a scaling,
`assessment` measures those predictions, and `calibrate` says whether a judge qualifies.
`saved` stores the fit. `check` applies it to new labels, and runs the tests in `drift`.
"""
