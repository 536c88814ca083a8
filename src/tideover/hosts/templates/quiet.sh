@HOOK@ 2>/dev/null || true
