"""Edits to other people's files, and the checks behind doctor."""
