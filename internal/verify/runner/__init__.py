"""Runs one form of a script in the user's Python (3.9 or later), inside the sandbox that the Go side has made."""
