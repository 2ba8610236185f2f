"""`tingzhun models`"""

import shutil
from argparse import Namespace

from tingzhun.cli.console import report, show
from tingzhun.core.errors import ModelError
from tingzhun.formats.files import check_new, writing_whole
from tingzhun.runtime.bundles import damage, read_bundle, stored_models, write_bundle
from tingzhun.runtime.cache import CHECKSUMS, cache_root, used_models


def run(arguments: Namespace) -> int:
    match arguments.action:
        case "list":
            for folder in stored_models():
                size = sum(path.stat().st_size for path in folder.iterdir())
                show(f"{folder.name}\t{size / 1e6:.0f} MB\n")
            report(
                f"In {cache_root()}" if stored_models() else "None yet: tingzhun models download"
            )
        case "verify":
            return _verify()
        case "download":
            for folder in filter(damage, stored_models()):
                shutil.rmtree(folder)
            _load(arguments)
            report(f"The models are ready in {cache_root()}")
        case "export":
            check_new(arguments.file, overwrite=arguments.overwrite)
            _load(arguments)
            with writing_whole(arguments.file) as file:
                write_bundle(file, sorted(used_models))
            report(f"Wrote {arguments.file} ({arguments.file.stat().st_size / 1e6:.0f} MB)")
        case "import":
            report(f"Imported {', '.join(read_bundle(arguments.file))}")
    return 0


def _load(arguments: Namespace) -> None:
    from tingzhun.cli.recognition import load_recognizer

    used_models.clear()
    load_recognizer(arguments)


def _verify() -> int:
    faults = {folder: damage(folder) for folder in stored_models()}
    for folder, name in faults.items():
        state = "whole" if (folder / CHECKSUMS).exists() else "has no checksums"
        show(f"{folder.name}\t{f'{name} is damaged' if name else state}\n")
    if any(faults.values()) or not faults:
        raise ModelError("run `tingzhun models download`, or import the models")
    return 0
