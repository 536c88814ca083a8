@HOOK@ 2>nul || echo {}& exit 0
