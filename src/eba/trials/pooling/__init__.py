"""Random-effects pooling of several trials."""
