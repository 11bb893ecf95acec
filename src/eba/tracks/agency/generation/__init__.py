"""Makes fresh prompts: one model writes them, a judge filters them, and a varied set is kept.

`pipeline` leads from the `plan` through the `writer` and the `selection` to the `report`.
"""
