"""Google Antigravity. Written from its documented payloads, and not tried on the real client."""
