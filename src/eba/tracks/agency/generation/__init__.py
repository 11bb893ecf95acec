"""Makes fresh prompts: one model writes them, a judge filters them, and a varied set is kept."""
