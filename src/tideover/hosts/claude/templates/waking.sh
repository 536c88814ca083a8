CLAUDE_PID=${CLAUDE_PID:-$PPID} @HOOK@; [ $? != 4 ] || exit 2
