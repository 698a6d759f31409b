"""From tables to their possible readings: what speaks against the plain one, and what to offer."""
