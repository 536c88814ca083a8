set -- @RUN@/"$PPID".*.aside; [ ! -e "$1" ] || @HOOK@ 2>/dev/null || true
