"""The hard worlds: multi-state models of people, in which what a programme does is hidden."""
