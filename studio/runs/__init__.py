"""Runs and conversations as rows: starting them, reading them back, and their gate."""
