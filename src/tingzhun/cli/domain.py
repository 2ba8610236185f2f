"""`tingzhun domain`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from tingzhun.cli.console import for_each_file, report, show
from tingzhun.cli.options import Overwrite, PackName, RecognizerOptions
from tingzhun.core.errors import AudioError, FormatError
from tingzhun.core.messages import Message, translated
from tingzhun.core.options import BERT

_MAX_ENROLLED_SYLLABLES = 24

app = App(name="domain", help="Build, check and draw packs of terms and facts.")


@app.command
def build(
    paths: list[Path], /, *, kind: Annotated[Sequence[str], Parameter(show_default=False)] = ()
) -> None:
    """Make a pack from spreadsheets of names, kinds, places and facts.

    Example: tingzhun domain build sights.xlsx hotels.csv my-pack --kind 景点 --kind 酒店

    Args:
        paths: The tables, or one pack to copy, and then the new pack's folder.
        kind: For names that have none. Give one for all the tables, or one for each.
    """
    from tingzhun.domain.pack_writing import build_pack
    from tingzhun.language.lexicon import Lexicon

    problems: list[str] = []
    *sources, folder = paths
    if not sources or len(kind) not in (0, 1, len(sources)):
        raise FormatError(Message("bad_build"))
    kinds = [*kind] if len(kind) > 1 else ["".join(kind)] * len(sources)
    count = build_pack([*zip(sources, kinds, strict=True)], folder, Lexicon(), problems)
    for problem in problems:
        report(Message("warning", what=problem))
    report(Message("wrote_pack", count=count, folder=folder))


@app.command
def check(pack: PackName, /, *, bert: str = BERT) -> int:
    """List a pack's errors, gaps, groups of questions and names that are hard to tell by sound.

    Example: tingzhun domain check my-pack

    Args:
        bert: A hub name or a folder.
    """
    from tingzhun.domain.checking import check_pack
    from tingzhun.domain.pack import find_pack
    from tingzhun.language.lexicon import Lexicon

    found = check_pack(find_pack(pack), Lexicon(), bert)
    show(f"{found.summary}\n")
    for title, lines in (
        ("Errors", found.errors),
        ("Terms with no kind", found.kindless),
        ("Types that no fact can answer", found.unanswerable),
        ("Groups of questions that have no type", found.groups),
        ("Names that sound alike", found.homophones),
        ("Names that sound like common words", found.clashes),
    ):
        show(f"\n{title}: {len(lines)}\n" + "".join(f"  {translated(line)}\n" for line in lines))
    return int(bool(found.errors))


@app.command
def enroll(
    pack: PackName,
    term: str,
    files: list[Path],
    /,
    *,
    models: RecognizerOptions = RecognizerOptions(),
) -> int:
    """Add recordings of a name that is not said as it is written.

    Example: tingzhun domain enroll my-pack Tesla one.wav two.wav

    Args:
        files: Recordings of the name, said alone.
    """
    from tingzhun.domain.pack import find_pack
    from tingzhun.domain.pack_writing import add_recording, find_term
    from tingzhun.language.lexicon import Lexicon
    from tingzhun.language.pinyin import spell

    folder = find_pack(pack)
    listed, recognizer = find_term(folder, term, Lexicon()), models.load()

    def add(path: Path) -> None:
        ways = recognizer.transcribe_syllables(path)
        if not ways or not 1 < len(ways[0]) <= _MAX_ENROLLED_SYLLABLES:
            raise AudioError(
                Message("not_a_lone_name", place=path, maximum=_MAX_ENROLLED_SYLLABLES)
            )
        heard = [" ".join(map(spell, way)) for way in ways]
        add_recording(folder, listed, path, heard)
        report(Message("enrolled", place=path, listed=listed, names=", or ".join(heard)))

    return for_each_file(files, add)


@app.command
def graph(
    pack: PackName,
    /,
    *,
    grammar: Path | None = None,
    output: Path = Path("graph.svg"),
    overwrite: Overwrite = False,
) -> None:
    """Draw a grammar's word graph before and after pruning by facts.

    Example: tingzhun domain graph yunnan-tourism --grammar examples/sights.jsgf

    Args:
        grammar: A JSGF file, in place of the pack's.
    """
    from tingzhun.domain.pack import find_pack, pack_files
    from tingzhun.domain.word_graph import pruning_graphs
    from tingzhun.formats.files import check_new, write_whole
    from tingzhun.formats.lattices.drawing import draw_graphs

    folder = find_pack(pack)
    path = grammar or next(iter(pack_files(folder)["grammar"]), None)
    if path is None:
        raise FormatError(Message("no_grammar", place=pack))
    check_new(output, overwrite=overwrite)
    graphs = pruning_graphs(folder, path)
    write_whole(output, draw_graphs(graphs).encode())
    show("".join(f"{title}\n" for title in graphs))
    report(Message("wrote", output=output))
