"""The estimators. They take arrays and give effects: no files, ids or labels reach them."""
