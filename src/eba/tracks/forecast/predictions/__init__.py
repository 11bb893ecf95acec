"""A `prediction`, the `files` and `tables` that it may come in, and the `runs` made of those."""
