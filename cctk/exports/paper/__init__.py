"""A study as a LaTeX paper, with a manifest from which its numbers can be rebuilt."""
