"""Training runs: queueing them, fitting their folds, and judging their predictions."""
