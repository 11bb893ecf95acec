"""What follows the rounds: the sealed test, the gates, and trials."""
