"""Using saved models: the demo, files, the audit, the leaderboard and the published run."""
