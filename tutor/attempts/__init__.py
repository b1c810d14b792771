"""One student's attempt at one lesson: what they may do, how far they are, and what it earns."""
