"""`tingzhun train`"""

from argparse import Namespace
from importlib.util import find_spec

from tingzhun.cli.console import report
from tingzhun.core.errors import OutputError, TingzhunError
from tingzhun.runtime.checkpoint import WEIGHTS_FILE, Checkpoint


def run(arguments: Namespace) -> int:
    if find_spec("torch") is None:
        raise TingzhunError('training needs PyTorch: in a clone, run pip install ".[train]"')
    from tingzhun.training.recipe import Recipe, train

    path = arguments.output_dir / WEIGHTS_FILE
    if path.exists() and not arguments.overwrite:
        raise OutputError(f"{path}: a model is already there; pass --overwrite to replace it")
    partial = path.with_suffix(".partial")
    try:
        # Tried before the hour of training, not after it.
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        partial.unlink()
        recipe = Recipe(arguments.epochs, arguments.augmented_copies, arguments.seed)
        partial.write_bytes(train(arguments.manifest, Checkpoint(arguments.whisper), recipe))
        partial.replace(path)
    except OSError as error:
        raise OutputError(f"{error.filename or path}: {error.strerror}") from error
    report(f"Wrote {path}; use it with --phone-model {path.parent}")
    return 0
