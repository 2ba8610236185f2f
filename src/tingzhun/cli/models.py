"""`tingzhun models`"""

import shutil
from pathlib import Path

from cyclopts import App

from tingzhun.cli.console import report, show
from tingzhun.cli.options import Overwrite, RecognizerOptions
from tingzhun.core.errors import ModelError
from tingzhun.core.messages import Message

app = App(name="models", help="Download, list, verify, export and import the models.")


@app.default
@app.command(name="list")
def list_models() -> None:
    """List the converted models on this machine.

    Example: tingzhun models list
    """
    from tingzhun.runtime.bundles import stored_models
    from tingzhun.runtime.cache import cache_root

    for folder in stored_models():
        size = sum(path.stat().st_size for path in folder.iterdir())
        show(f"{folder.name}\t{size / 1e6:.0f} MB\n")
    report(Message("models_in", folder=cache_root()) if stored_models() else Message("no_models"))


@app.command
def download(*, models: RecognizerOptions = RecognizerOptions()) -> None:
    """Get and convert any models that are missing or damaged.

    Example: tingzhun models download --whisper small
    """
    from tingzhun.runtime.bundles import find_damage, stored_models
    from tingzhun.runtime.cache import cache_root

    for folder in filter(find_damage, stored_models()):
        shutil.rmtree(folder)
    models.load()
    report(Message("models_ready", folder=cache_root()))


@app.command
def verify() -> None:
    """Check the models against their checksums.

    Example: tingzhun models verify
    """
    from tingzhun.runtime.bundles import find_damage, stored_models
    from tingzhun.runtime.cache import CHECKSUMS

    faults = {folder: find_damage(folder) for folder in stored_models()}
    for folder, name in faults.items():
        state = "whole" if (folder / CHECKSUMS).exists() else "has no checksums"
        show(f"{folder.name}\t{f'{name} is damaged' if name else state}\n")
    if any(faults.values()) or not faults:
        raise ModelError(Message("needs_models"))


@app.command
def export(
    file: Path, /, *, overwrite: Overwrite = False, models: RecognizerOptions = RecognizerOptions()
) -> None:
    """Write the models to one file, for a machine with no access to the hub.

    Example: tingzhun models export models.zip
    """
    from tingzhun.formats.files import check_new, writing_whole
    from tingzhun.runtime.bundles import write_bundle
    from tingzhun.runtime.cache import used_models

    check_new(file, overwrite=overwrite)
    used_models.clear()
    models.load()
    with writing_whole(file) as opened:
        write_bundle(opened, sorted(used_models))
    report(Message("wrote_models", file=file, megabytes=file.stat().st_size / 1000000.0))


@app.command(name="import")
def import_models(file: Path, /) -> None:
    """Take the models from an exported file.

    Example: tingzhun models import models.zip
    """
    from tingzhun.runtime.bundles import read_bundle

    report(Message("imported", names=", ".join(read_bundle(file))))
