"""Skills, how well each is known, and the next exercise."""
