"""Writes a first adapter, and checks that any agent keeps to the protocol."""
