"""`eba serve`: runs on secret situations, played over HTTP."""
