"""`eba verify`: checks that numbers follow from records, in a file, a run's folder or a package.

Each track recomputes its own scores (`tracks/base/verification.py`), and checks its own kind of
record (`tracks/base/file_check.py`).
"""
