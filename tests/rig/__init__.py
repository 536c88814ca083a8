"""Runs real agent clients offline against a mock subscription. Only the subfolders name an agent."""
