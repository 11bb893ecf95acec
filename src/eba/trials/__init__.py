"""From a real field trial to a bounded welfare claim."""
