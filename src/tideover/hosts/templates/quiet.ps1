@HOOK@ 2>$null; exit 0
