"""Handoffs, built from a transcript's neutral events and the repository."""
