"""Install Tingzhun into a new environment outside the checkout, and use it there.

    python tools/check_installation.py [--from-git] [--platforms]

It is installed from a wheel, or from this repository's git URL. `--platforms` instead checks that
Windows and macOS need no compiler for its dependencies.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
import tomllib
import venv
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).resolve().parents[1]
PLATFORMS = ("win_amd64", "macosx_14_0_arm64", "macosx_14_0_x86_64")
PURE_PYTHON = ("jieba",)  # it has no wheel, and nothing to compile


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
    serve = *tingzhun, "serve", "--port", "0", "--no-browser", "--workspace", folder / "workspace"
    with subprocess.Popen(serve, cwd=folder, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            check_server(re.search(r"http://\S+", server.stderr.readline())[0])
        finally:
            server.kill()


def check_server(address: str) -> None:
    def get(path: str) -> str:
        with build_opener(ProxyHandler({})).open(address + path, timeout=60) as answer:
            return answer.read().decode()

    expect("page/main.js", get(""))
    expect("showWorkbench", get("page/main.js"))
    while (status := json.loads(get("api/server"))["status"]) == "loading":
        time.sleep(0.2)
    expect("ready", status)


def check_platforms(folder: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = [each for each in project["dependencies"] if not each.startswith(PURE_PYTHON)]
    pip = sys.executable, "-m", "pip", "install", "-q", "--dry-run", "--only-binary=:all:"
    for platform in PLATFORMS:
        output(*pip, "--target", folder, "--platform", platform, *needed, folder=folder)
        print(f"{platform}: every dependency has a wheel")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--from-git", action="store_true")
    parser.add_argument("--platforms", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.platforms:
            return check_platforms(folder)
        if arguments.from_git:
            return check_use(folder, f"git+{ROOT.as_uri()}")
        output(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", ROOT, folder=folder)
        return check_use(folder, str(next(folder.glob("*.whl"))))


if __name__ == "__main__":
    main()
