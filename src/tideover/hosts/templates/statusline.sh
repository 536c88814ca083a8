#!/bin/sh
# Written by `tideover init`, removed by `tideover uninstall`.
# Shows your own status line command, which is the argument, and then tideover's line.
# Yours keeps working if tideover is gone.

# The dot keeps the payload's last newline.
payload=$(
    cat
    echo .
)
payload=${payload%.}

# tideover goes first, because a client may cancel a status line that is slow.
# The variable stops a second reading if your command is a wrapper that leads back here.
ours=
if [ -z "${TIDEOVER_IN_STATUSLINE-}" ]; then
    ours=$(printf %s "$payload" | @HOOK@ 2>/dev/null)
fi
yours=$(printf %s "$payload" | TIDEOVER_IN_STATUSLINE=1 sh -c "${1-}")

for lines in "$yours" "$ours"; do
    if [ -n "$lines" ]; then
        printf '%s\n' "$lines"
    fi
done
