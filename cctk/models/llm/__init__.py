"""Asking a language model for a code: on a server, or on this machine."""
