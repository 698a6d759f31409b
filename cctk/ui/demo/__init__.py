"""The demo of one comment: its text boxes, and what the models make of them."""
