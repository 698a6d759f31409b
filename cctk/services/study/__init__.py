"""One study: its settings, and its comments, ratings and labels."""
