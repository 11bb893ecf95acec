"""Asking a model for verdicts, and measuring how far to trust them.

`judge` holds a judge and a question to it, `questions` asks many at once, `cache` keeps what was
paid for, and `cost` estimates what is still to pay. Each sub-package is one `eba judge` command.
"""
