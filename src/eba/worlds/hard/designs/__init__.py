"""Each hard world's states, flows, troubles, programmes and words."""
