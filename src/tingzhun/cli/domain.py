"""`tingzhun domain`"""

from argparse import Namespace

from tingzhun.cli.console import report, show
from tingzhun.core.errors import AudioError, FormatError
from tingzhun.domain.checking import check_pack
from tingzhun.domain.grammar import Grammar
from tingzhun.domain.knowledge import Knowledge
from tingzhun.domain.names import gather_names
from tingzhun.domain.pack import find_pack, pack_files, read_pack
from tingzhun.domain.pack_writing import add_recording, build_pack, find_term
from tingzhun.domain.word_graph import sentences, word_graph
from tingzhun.formats.files import check_new, write_whole
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.formats.lattices.drawing import draw_graphs
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.pinyin import spell

_MAX_ENROLLED_SYLLABLES = 24


def run(arguments: Namespace) -> int:
    actions = {"build": _build, "check": _check, "enroll": _enroll, "graph": _graph}
    return actions[arguments.action](arguments, Lexicon())


def _build(arguments: Namespace, lexicon: Lexicon) -> int:
    problems: list[str] = []
    count = build_pack(arguments.source, arguments.folder, lexicon, problems)
    for problem in problems:
        report(f"warning: {problem}")
    report(f"Wrote {count:,} terms; use them with --domain {arguments.folder}")
    return 0


def _check(arguments: Namespace, lexicon: Lexicon) -> int:
    found = check_pack(find_pack(arguments.pack), lexicon)
    show(f"{found.summary}\n")
    for title, lines in (
        ("Errors", found.errors),
        ("Names that sound alike", found.homophones),
        ("Names that sound like common words", found.clashes),
    ):
        show(f"\n{title}: {len(lines)}\n" + "".join(f"  {line}\n" for line in lines))
    return int(bool(found.errors))


def _enroll(arguments: Namespace, lexicon: Lexicon) -> int:
    from tingzhun.cli.recognition import load_recognizer

    folder = find_pack(arguments.pack)
    term = find_term(folder, arguments.term, lexicon)
    recognizer = load_recognizer(arguments)
    failed = False
    for path in arguments.files:
        try:
            ways = recognizer.transcribe_syllables(path)
            if not ways or not 1 < len(ways[0]) <= _MAX_ENROLLED_SYLLABLES:
                raise AudioError(
                    f"{path}: expected the name alone, of 2 to {_MAX_ENROLLED_SYLLABLES} syllables"
                )
        except AudioError as error:
            report(f"error: {error}")
            failed = True
            continue
        heard = [" ".join(map(spell, way)) for way in ways]
        add_recording(folder, term, path, heard)
        report(f"{path}: enrolled {term} as {', or '.join(heard)}")
    return int(failed)


def _graph(arguments: Namespace, lexicon: Lexicon) -> int:
    folder = find_pack(arguments.pack)
    path = arguments.grammar or next(iter(pack_files(folder)["grammar"]), None)
    if path is None:
        raise FormatError(f"{arguments.pack}: the pack has no grammar; name one with --grammar")
    check_new(arguments.output, overwrite=arguments.overwrite)
    pack = read_pack(folder, lexicon, [])
    names, knowledge = gather_names(pack.terms), Knowledge(pack.facts)
    kinds = {kind for name in names.values() for kind in name.kinds}
    allowed = sentences(Grammar(read_jsgf(path), kinds), names)
    kept = [sentence for sentence in allowed if not any(knowledge.false_claims(sentence))]
    graphs = {
        f"{title}: {len(own)} paths": word_graph([word.text for word in each] for each in own)
        for title, own in (("Grammar", allowed), ("Pruned by the facts", kept))
    }
    write_whole(arguments.output, draw_graphs(graphs).encode())
    show("".join(f"{title}\n" for title in graphs))
    report(f"Wrote {arguments.output}")
    return 0
