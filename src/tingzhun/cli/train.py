"""`tingzhun train`"""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path

from tingzhun.acoustic.heads import dump_head
from tingzhun.acoustic.phone_model import GROUPS_FILE
from tingzhun.acoustic.whisper.encoder import Encoder, open_whisper
from tingzhun.cli.console import report
from tingzhun.core.errors import FormatError, OutputError, TingzhunError
from tingzhun.formats.files import read_bytes, write_whole
from tingzhun.formats.tables.manifests import Entry, read_manifest
from tingzhun.recognizer import Recognizer
from tingzhun.runtime.checkpoint import WEIGHTS_FILE
from tingzhun.training.group_layers import by_group, fit_groups
from tingzhun.training.surroundings import Surroundings


def run(arguments: Namespace) -> int:
    if not arguments.groups_only and find_spec("torch") is None:
        raise TingzhunError('training needs PyTorch: in a clone, run pip install ".[train]"')
    folder: Path = arguments.output_dir
    path = folder / (GROUPS_FILE if arguments.groups_only else WEIGHTS_FILE)
    if path.exists() and not arguments.overwrite:
        raise OutputError(f"{path}: a model is already there; pass --overwrite to replace it")
    # All tried before the hour of training, not after it.
    corpora = [read_manifest(manifest) for manifest in arguments.manifests]
    entries = [entry for corpus in corpora for entry in corpus]
    held_out = [e for m in arguments.held_out for e in read_manifest(m)] or None
    if arguments.groups_only and not by_group(entries):
        raise FormatError(f"{arguments.manifests[0]}: no recording has an accent or a gender")
    write_whole(probe := path.with_suffix(".partial"), b"")
    probe.unlink()
    if not arguments.groups_only:
        write_whole(path, _trained(corpora, arguments))
    elif not (folder / WEIGHTS_FILE).exists():
        shipped = Recognizer(mode="fast", whisper=arguments.whisper or "turbo").searcher.phone_model
        write_whole(folder / WEIGHTS_FILE, read_bytes(shipped.folder / WEIGHTS_FILE))
    if by_group(entries):
        recognizer = Recognizer(mode="fast", whisper=arguments.whisper, phone_model=folder)
        write_whole(folder / GROUPS_FILE, fit_groups(recognizer, entries, held_out, arguments.seed))
    report(f"Wrote {path}; use it with --phone-model {folder}")
    return 0


def _trained(corpora: list[list[Entry]], arguments: Namespace) -> bytes:
    from tingzhun.training.phone_model import Recipe, train

    surroundings = Surroundings.load(arguments.sounds) if arguments.sounds else Surroundings()
    copies = arguments.clean_copies, arguments.augmented_copies
    recipe = Recipe(arguments.epochs, *copies, surroundings, arguments.seed)
    encoder = Encoder(open_whisper(arguments.whisper or "turbo"), threads=1)
    return dump_head(train(corpora, encoder, recipe).export(), encoder)
