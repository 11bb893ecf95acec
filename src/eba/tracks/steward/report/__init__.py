"""The sentences, tables and charts of the steward track's reports and explanations."""
