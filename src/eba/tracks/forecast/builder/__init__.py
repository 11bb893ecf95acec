"""Turns a user's table into a suite, or simulates one from a world (`oracle`).

`build` is the entry. It reads the table as a `source`, and makes `cases` of its `responses`,
`tallies` (counts or shares) or `effects`. The `row_log` notes faulty rows, for the `report`.
"""
