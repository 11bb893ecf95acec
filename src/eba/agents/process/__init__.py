"""Any program as an agent, over its standard input and output."""
