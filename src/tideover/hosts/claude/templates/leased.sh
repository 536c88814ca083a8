{ echo 1<>@RUN@/now; } 2>/dev/null && [ @RUN@/"$CLAUDE_CODE_SESSION_ID".lease -nt @RUN@/now ] || CLAUDE_PID=${CLAUDE_PID:-$PPID} @HOOK@ || true
