"""What a `suite` is, how its `files` are read and written, and the `problems` that it may have."""
