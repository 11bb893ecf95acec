"""`eba judge label`: draws a blinded sheet for people to label, and reads it back.

`draw` samples rows of a table, and writes the sheet and its `key`. `join` checks the
filled-in sheets against the key, and adds their labels to the table.
"""
