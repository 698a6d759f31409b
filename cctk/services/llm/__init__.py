"""Language models as annotators. Their answers are model-labelled, and never ratings."""
