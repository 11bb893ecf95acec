"""From predictions to estimates, beside baselines and floors."""
