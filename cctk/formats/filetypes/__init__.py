"""From bytes to a table: a module for each type of file. `formats/files.py` lists them."""
