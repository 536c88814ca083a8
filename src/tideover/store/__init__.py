"""The SQLite store that every agent on the machine shares."""
