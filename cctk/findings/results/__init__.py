"""What runs' stored predictions show. `section.py` puts the parts together."""
