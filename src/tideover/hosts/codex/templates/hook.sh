# shellcheck shell=sh
# Written by `tideover init`, removed by `tideover uninstall`.
# hooks.json names only this file, so an upgrade of tideover needs no new approval.

event=$1
# After a tool there is seldom anything to say, and the guard leaves a file when there is.
if [ "$event" = PostToolUse ]; then
    set -- @RUN@/"$PPID".*.aside
    [ -e "$1" ] || exit 0
fi
# Of all the requests that end, only one that failed is news.
if [ "$event" = PostModelRequest ]; then
    payload=$(cat)
    case $payload in *'"failed"'*) printf %s "$payload" | @PYTHON@ "$event" @PATHS@ ;; esac
    exit 0
fi
@PYTHON@ "$event" @PATHS@ || true
