# shellcheck shell=sh
# Written by `tideover init`, removed by `tideover uninstall`.
# hooks.json names only this file, so an upgrade of tideover needs no new approval.

event=$1
# After a tool there is seldom anything to say, and the guard leaves a file when there is.
if [ "$event" = PostToolUse ]; then
    set -- @RUN@/"$PPID".*.aside
    [ -e "$1" ] || exit 0
fi
@PYTHON@ "$event" @PATHS@ || true
