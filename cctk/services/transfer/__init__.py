"""Bringing data into a workspace: imports, archives, copies and backups."""
