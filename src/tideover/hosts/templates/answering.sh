@HOOK@ 2>/dev/null | grep . || echo '{}'
