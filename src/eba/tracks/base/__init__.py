"""The base classes of a track's optional parts: its verification, seal, release and explanation.

A `Track` names each part by its address, so that the part is imported only by the command that
needs it. A track that names none gets defaults that work.

Tracks also share `scores`, `secret_sets`, and the search for `near_copies` of a text, by its
`similarity`.
"""
