"""What a cloud shows of its dimension: signs in one ball, their ladder and steps, and quadrics."""
