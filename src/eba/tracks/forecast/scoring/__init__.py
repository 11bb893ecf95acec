"""From predictions to scores.

`losses` gives one forecaster's error in each row, and `errors` gathers those of the subject and of
the `baselines`. `estimates` turns errors into intervals, `slices` does so for any set of rows, and
`scorecard` puts the track's whole scores together.
"""
