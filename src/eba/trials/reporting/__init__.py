"""A concluded analysis as terminal text and a page."""
