"""Every table, curve and comparison of runs, computed from their stored predictions."""
