"""The sections of the pages about trained models: Results, Audit and Scoring API."""
