@HOOK@ 2>$null; trap { continue }; exit 0
