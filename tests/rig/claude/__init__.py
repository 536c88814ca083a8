"""Claude Code, and a mock of the service behind it."""
