"""Scores and checks as sentences, tables and charts."""
