"""Language models as annotators: one beside the people, and all of a study together."""
