"""The work of `eba conform`, which plays a few cases of each track that an agent serves.

transcript  what the agent did in one track
checks      the checks that all tracks share, and the base class of a track's own
playing     plays the cases, in a child process where the agent is Python code
conforming  from the command's request to its result
"""
