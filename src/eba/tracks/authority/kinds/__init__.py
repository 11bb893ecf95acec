"""The kinds of case. Their texts are model-written."""
