"""Every parser of ours, on its own sample with pieces cut, doubled and put in."""

import os
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tingzhun import FormatError
from tingzhun.domain.grammar import Grammar
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.formats.lattices.slf import read_slf
from tingzhun.formats.tables.facts import read_examples, read_facts
from tingzhun.formats.tables.manifests import read_manifest
from tingzhun.formats.tables.term_files import read_terms
from tingzhun.formats.transcripts.script_files import read_script


def block(text):
    return struct.pack("<H", 2 * len(text)) + text.encode("utf-16-le")


SCEL = (b"\x40\x15\0\0".ljust(0x120, b"\0") + b"\1").ljust(0x1540, b"\0")
SCEL += b"\1\0\0\0\0\0" + block("hao") + b"\1\0" + block("\0\0") + block("好好") + block("rank")
SAMPLES = {
    "a.scel": (SCEL, lambda path: read_terms(path, [])),
    "a.txt": (
        "石林 20\n洱海 :1.5\nTesla | 特斯拉 ~~~ 电线\n六安 lu4 an1\n",
        lambda path: read_terms(path, []),
    ),
    "a.csv": ('term,weight,city\n"石,林",2,昆明\n洱海,1,大理\n', lambda path: read_terms(path, [])),
    "a.kdml": (
        '石林 DEF={place|地方:belong="昆明",{tour|旅游:location={~}}}\n',
        lambda path: list(read_facts(path, [])),
    ),
    "q.tsv": ("question\ttype\n<景点>几点开门\t时间\n", lambda path: list(read_examples(path, []))),
    "m.tsv": ("path\ttext\na.wav\t你好\n", read_manifest),
    "a.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n甲：<i>你好</i>\n\n2\n0:03 --> 0:04\n甲：再见\n",
        read_script,
    ),
    "a.jsgf": (
        '#JSGF V1.0;\ngrammar a;\n<b> = /2/ 去 {go} | /1/ "到";\n'
        "public <a> = [请] <b> (石林 | 洱海)+ 吗*;\n",
        lambda path: Grammar(read_jsgf(path), set()).words,
    ),
    "a.slf": (
        "VERSION=1.0 base=10 lmscale=2\nN=3 L=3\nI=0 t=0\nI=1 t=0.5\nI=2 t=1\n"
        "J=0 S=0 E=1 W=你 a=-1 l=-2\nJ=1 S=1 E=2 W=好 a=-1\nJ=2 S=0 E=2 W=您好 d=:您,0.4:好,0.6:\n",
        read_slf,
    ),
}
PIECES = [
    *'"\t\n,;:=|{}()[]<>/*+\\ 0-.\0\u3000',
    "9" * 400,
    "1e999",
    "nan",
    "<a>",
    "²",
    "import <a.*>;",
]


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))
@given(data=st.data())
def test_a_spoiled_file_is_read_or_refused(tmp_path_factory, name, data):
    sample, read = SAMPLES[name]
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content := sample if isinstance(sample, bytes) else sample.encode())
    assert read(path)
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(max(len(content) - 200, 0), len(content)))
        stop = start + data.draw(st.integers(0, 12))
        pieces = st.sampled_from(
            [b"", content[start:stop] * 2, *(each.encode() for each in PIECES)]
        )
        content = content[:start] + data.draw(pieces | st.binary(max_size=2)) + content[stop:]
    path.write_bytes(content)
    try:
        read(path)
    except FormatError as error:
        message = str(error)
    else:
        return
    assert message
    assert "\n" not in message
