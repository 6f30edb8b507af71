"""Runs one form of a script in the user's Python (3.9 or later), leaving the user's files as they are."""
