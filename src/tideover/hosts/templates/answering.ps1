@HOOK@ 2>$null | Tee-Object -Variable said; trap { continue }; if (!$said) { '{}' }; exit 0
