"""Work in the background: the training queue, and child processes."""
