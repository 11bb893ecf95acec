"""What `eba conform` checks in a sandbox, with no model.

arguments  made-up arguments for a tool
probing    short sequences of such calls, and what they showed
checks     from that to each check's result
"""
