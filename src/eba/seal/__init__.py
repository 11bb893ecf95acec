"""Sealed tests: secret cases that score each announced candidate once, with a signed public log.

The seal's steward is the person who holds its key. What is sealed, and which scores may leave, is
up to each track (`tracks/base/seal.py`).
"""
