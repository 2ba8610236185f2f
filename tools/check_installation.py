"""Install Tingzhun into a new environment outside the checkout, and use it there.

    python tools/check_installation.py [--from-git | --start-file | --platforms]

It is installed from a wheel, from this repository's git URL, or by the start file in a copy of the
last commit. `--platforms` instead checks that its dependencies have wheels where the docs say so.
Those last two need uv.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

ROOT = Path(__file__).resolve().parents[1]
# The newest Python of each, and the oldest macOS.
PLATFORMS = {
    "x86_64-manylinux_2_28": (14, ""),
    "aarch64-manylinux_2_28": (14, ""),
    "x86_64-pc-windows-msvc": (14, ""),
    "aarch64-apple-darwin": (14, "14.0"),
    "x86_64-apple-darwin": (13, "13.0"),
}


def output(*command: object, folder: Path) -> str:
    return subprocess.check_output(list(map(str, command)), cwd=folder, encoding="utf-8")


def expect(wanted: str, found: str) -> None:
    if wanted not in found:
        sys.exit(f"expected {wanted!r} in {found!r}")


def check_use(folder: Path, source: str) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    output(programs / "pip", "install", "-q", source, folder=folder)
    tingzhun = programs / "python", "-X", "utf8", "-m", "tingzhun"
    expect("transcribe", output(programs / "tingzhun", "--help", folder=folder))
    expect("预算", output(*tingzhun, "transcribe", ROOT / "examples/meeting.opus", folder=folder))
    question = ROOT / "tests/term_audio/zhaotong.opus"
    expect(
        "彝良县",
        output(*tingzhun, "transcribe", question, "--domain", "yunnan-tourism", folder=folder),
    )
    check_serving([*tingzhun, "serve"], folder)


def check_start_file(folder: Path) -> None:
    output("git", "clone", "-q", ROOT, copy := folder / "听准 copy", folder=folder)
    check_serving([copy / ("start.bat" if sys.platform == "win32" else "start.sh")], folder)


def check_serving(command: list[object], folder: Path) -> None:
    command += "--port", "0", "--no-browser", "--workspace", folder / "workspace"
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=folder, **streams) as server:
        try:
            said = ""
            while not (address := re.search(r"http://\S+token=\S+", said)):
                said += server.stderr.readline() or sys.exit(said)
            check_server(address[0])
        finally:
            server.kill()


def check_server(address: str) -> None:
    base, _, token = address.partition("?token=")

    def get(path: str) -> str:
        request = Request(base + path, headers={"Authorization": f"Bearer {token}"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
            return answer.read().decode()

    expect("page/main.js", get(""))
    expect("showWorkbench", get("page/main.js"))
    while (status := json.loads(get("api/server"))["status"]) == "loading":
        time.sleep(0.2)
    expect("ready", status)


def check_platforms() -> None:
    # jieba has no wheel, and nothing to compile.
    wheels = "--only-binary", ":all:", "--no-binary", "jieba"
    for platform, (newest, macos) in PLATFORMS.items():
        os.environ["MACOSX_DEPLOYMENT_TARGET"] = macos or "14.0"
        for minor in range(11, newest + 1):
            target = "--python-platform", platform, "--python-version", f"3.{minor}"
            output("uv", "pip", "compile", "-q", "pyproject.toml", *wheels, *target, folder=ROOT)
        print(f"{platform}: wheels for Python 3.11 to 3.{newest}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--from-git", action="store_true")
    parser.add_argument("--start-file", action="store_true")
    parser.add_argument("--platforms", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.platforms:
            return check_platforms()
        if arguments.start_file:
            return check_start_file(folder)
        if arguments.from_git:
            return check_use(folder, f"git+{ROOT.as_uri()}")
        output(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", ROOT, folder=folder)
        return check_use(folder, str(next(folder.glob("*.whl"))))


if __name__ == "__main__":
    main()
