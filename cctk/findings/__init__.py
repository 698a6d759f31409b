"""What the statistics say, as sentences, tables and figures. One module a subject."""
