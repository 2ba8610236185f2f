#!/bin/sh
# Opens the workbench on macOS, where only this suffix runs at a double click.
exec /bin/sh "$(dirname -- "$0")/start.sh" "$@"
