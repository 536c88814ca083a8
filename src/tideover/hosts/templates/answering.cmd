@HOOK@ 2>nul || echo {}
