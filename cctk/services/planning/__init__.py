"""Sizing a study before it runs, and foreseeing its precision while it does."""
