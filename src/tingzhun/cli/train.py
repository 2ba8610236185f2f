"""`tingzhun train`"""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from tingzhun.acoustic.phone_model import GROUPS_FILE, SHIPPED
from tingzhun.cli.console import report
from tingzhun.core.errors import FormatError, OutputError, TingzhunError
from tingzhun.formats.manifest import read_manifest
from tingzhun.formats.output_folder import write_whole
from tingzhun.formats.text_files import read_bytes
from tingzhun.recognizer import Recognizer
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint
from tingzhun.training.groups import by_group, fit_groups


def run(arguments: Namespace) -> int:
    if not arguments.groups_only and find_spec("torch") is None:
        raise TingzhunError('training needs PyTorch: in a clone, run pip install ".[train]"')
    folder: Path = arguments.output_dir
    path = folder / (GROUPS_FILE if arguments.groups_only else WEIGHTS_FILE)
    if path.exists() and not arguments.overwrite:
        raise OutputError(f"{path}: a model is already there; pass --overwrite to replace it")
    # All tried before the hour of training, not after it.
    entries = read_manifest(arguments.manifest)
    held_out = [e for m in arguments.held_out for e in read_manifest(m)] or None
    if arguments.groups_only and not by_group(entries):
        raise FormatError(f"{arguments.manifest}: no recording has an accent or a gender")
    write_whole(probe := path.with_suffix(".partial"), b"")
    probe.unlink()
    if not arguments.groups_only:
        from tingzhun.training.recipe import Recipe, train

        recipe = Recipe(arguments.epochs, arguments.augmented_copies, arguments.seed)
        write_whole(path, train(arguments.manifest, Checkpoint(arguments.whisper), recipe))
    elif not (folder / WEIGHTS_FILE).exists():
        write_whole(folder / WEIGHTS_FILE, read_bytes(SHIPPED / WEIGHTS_FILE))
    if by_group(entries):
        recognizer = Recognizer(mode="fast", whisper=arguments.whisper, phone_model=folder)
        write_whole(folder / GROUPS_FILE, fit_groups(recognizer, entries, held_out, arguments.seed))
    report(f"Wrote {path}; use it with --phone-model {folder}")
    return 0
