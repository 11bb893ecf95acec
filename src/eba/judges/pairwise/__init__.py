"""A blinded comparison of two systems' replies, with each pair judged in both orders.

`comparison` leads from `pairs` through `judging` and `scoring` to the `scores` and their `report`.
"""
