"""Language models as annotators, on their own page, in Results and in the Demo."""
