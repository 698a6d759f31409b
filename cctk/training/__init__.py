"""From a study's examples to predictions: options, splits, and folds run here or on a cluster.

Nothing here reads the database. How a model learns is in `cctk.models`.
"""
