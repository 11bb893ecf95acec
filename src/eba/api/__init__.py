"""The commands as functions. Each calls what its command calls, and gives a `Result`."""
