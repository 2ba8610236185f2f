#!/bin/sh
# Opens the workbench on Linux or macOS, first setting up what is missing in .runtime, beside this
# file. Arguments go to `tingzhun serve`.
set -eu
home=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
runtime=$home/.runtime
python=$runtime/venv/bin/python

fail() {
    printf '%s\n' "$@" >&2
    if [ -t 0 ]; then
        printf '按回车键关闭 · Press Enter to close ' >&2
        read -r _
    fi
    exit 1
}

fetch() {
    if command -v curl >/dev/null; then curl -LsSf "$1"; else wget -qO- "$1"; fi
}

set_up() {
    cd "$home" || return # where uv looks for a uv.toml
    PATH=$runtime/uv:$PATH:${HOME:-}/.local/bin
    if ! command -v uv >/dev/null; then
        fetch https://astral.sh/uv/install.sh | UV_UNMANAGED_INSTALL="$runtime/uv" sh
    fi
    uv venv --quiet --no-project --clear --python '>=3.11,<3.14' "$runtime/venv" &&
        uv pip install --python "$python" --only-binary :all: --no-binary jieba -r pyproject.toml &&
        cp pyproject.toml "$runtime/installed.toml"
}

if ! [ -x "$python" ] || ! cmp -s "$home/pyproject.toml" "$runtime/installed.toml"; then
    echo '正在安装听准，需要几分钟 · Setting up Tingzhun, which takes a few minutes' >&2
    rm -f "$runtime/installed.toml"
    (set_up) || fail \
        '安装没有完成。请检查网络后再启动一次，或参阅 docs/installing.md。' \
        'The set-up did not finish. Check the network and start again, or see docs/installing.md.'
fi

# It runs from its source, so that the folder can be moved or updated.
export PYTHONPATH="$home/src"
[ -t 0 ] || exec "$python" -m tingzhun serve "$@"
# A window that a double click opened would close on the error's message. 130 is Ctrl+C.
"$python" -m tingzhun serve "$@" || [ $? = 130 ] ||
    fail '听准因上面的错误而停止。' 'Tingzhun stopped on the error above.'
