"""Whether a patch is kept, and how many cases that takes."""
