"""Telling a person who is not looking at the agent. Every way of doing so can be slow, so no hook does it."""
