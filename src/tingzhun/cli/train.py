"""`tingzhun train`"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from tingzhun.cli.console import report
from tingzhun.cli.options import Amount, Count, Overwrite, Positive
from tingzhun.core.errors import FormatError, OutputError, TingzhunError
from tingzhun.core.messages import Message


def train(
    manifests: list[Path],
    /,
    *,
    output_dir: Path = Path("phone-model"),
    overwrite: Overwrite = False,
    whisper: str | None = None,
    epochs: Positive = 6,
    clean_copies: Amount = 1,
    augmented_copies: Amount = 0.7,
    sounds: Path | None = None,
    groups_only: bool = False,
    held_out: Annotated[Sequence[Path], Parameter(consume_multiple=True, show_default=False)] = (),
    seed: Count = 0,
) -> None:
    """Train a phone model on a manifest.

    Example: tingzhun train train.tsv --sounds sounds/ --output-dir my-model

    Args:
        manifests: Tables with the columns path and text.
        whisper: turbo, small, a hub name or a folder. Otherwise turbo.
        clean_copies: The share of the corpus to use as it was recorded.
        augmented_copies: How much augmented speech to add, in copies of the corpus.
        sounds: A folder of real rooms and noises to augment with.
        groups_only: Fit only the layers for accents and genders.
        held_out: Manifests of other speakers. A layer that does not help them is left out.
    """
    from tingzhun.acoustic.heads import dump_head
    from tingzhun.acoustic.model import choose_phone_model
    from tingzhun.acoustic.phone_model import GROUPS_FILE
    from tingzhun.acoustic.whisper.encoder import Encoder, open_whisper
    from tingzhun.formats.files import read_bytes, write_whole
    from tingzhun.formats.tables.manifests import read_manifest
    from tingzhun.recognizer import Recognizer
    from tingzhun.runtime.checkpoint import WEIGHTS_FILE
    from tingzhun.training.group_layers import by_group, fit_groups
    from tingzhun.training.surroundings import Surroundings

    # All that can fail is tried before the hour of training, and not after it.
    if not groups_only and find_spec("torch") is None:
        raise TingzhunError(Message("needs_torch"))
    path = output_dir / (GROUPS_FILE if groups_only else WEIGHTS_FILE)
    if path.exists() and not overwrite:
        raise OutputError(Message("model_exists", place=path))
    corpora = list(map(read_manifest, manifests))
    entries = [entry for corpus in corpora for entry in corpus]
    others = [entry for manifest in held_out for entry in read_manifest(manifest)] or None
    if groups_only and not by_group(entries):
        raise FormatError(Message("no_traits", place=manifests[0]))
    write_whole(probe := path.with_suffix(".partial"), b"")
    probe.unlink()

    checkpoint = open_whisper(whisper or "turbo")
    if not groups_only:
        from tingzhun.training.phone_model import Recipe, train_phone_model

        surroundings = Surroundings.load(sounds) if sounds else Surroundings()
        recipe = Recipe(epochs, clean_copies, augmented_copies, surroundings, seed)
        encoder = Encoder(checkpoint, threads=1)
        write_whole(path, dump_head(train_phone_model(corpora, encoder, recipe).export(), encoder))
    elif not (output_dir / WEIGHTS_FILE).exists():
        shipped = choose_phone_model(Encoder(checkpoint), None)
        write_whole(output_dir / WEIGHTS_FILE, read_bytes(shipped / WEIGHTS_FILE))
    if by_group(entries):
        recognizer = Recognizer(mode="fast", whisper=whisper, phone_model=output_dir)
        write_whole(output_dir / GROUPS_FILE, fit_groups(recognizer, entries, others, seed))
    report(Message("wrote_phone_model", path=path, output_dir=output_dir))
