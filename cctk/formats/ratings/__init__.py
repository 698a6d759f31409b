"""From a table, whose reading is chosen, to its comments and ratings. Nothing here guesses."""
