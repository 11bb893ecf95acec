"""`eba serve`: runs that an outside agent plays over HTTP."""
