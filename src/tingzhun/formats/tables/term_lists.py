"""Term lists without a header: plain, FunASR, sherpa-onnx, jieba, CapsWriter, Rime and Sogou."""

import io
import math
import re
import struct
import unicodedata
from collections.abc import Iterator

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.core.terms import Term
from tingzhun.formats.files import File, read_bytes
from tingzhun.formats.tables.list_markers import without_markers
from tingzhun.formats.tables.sheets import Sheet, has_columns_parted_by, split_cells

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_JIEBA_TAGS = (
    "a ad ag an b c d df dg e eng f g h i j k l m mg mq n ng nr nrfg nrt ns nt nw nz o p q r rg rr "
    "rz s t tg u ud ug uj ul uv uz v vd vg vi vn vq x y z zg PER LOC ORG TIME"
).replace(" ", "|")
_MARKED_WEIGHT = re.compile(
    rf"(?P<term>.*\S)(?:\s+:\s*|\s*[\t,;]\s*|(?<=[^\x00-\x7f]):\s*)(?P<weight>{_NUMBER}%?)"
)
_TAGGED = re.compile(rf"(?P<term>.*\S)\s+(?P<weight>{_NUMBER})\s+(?:{_JIEBA_TAGS})")
_ONLY_TAG = re.compile(rf"(?P<term>.*[^\x00-\x7f])\s+(?:{_JIEBA_TAGS})")
_LAST_NUMBER = re.compile(rf"(?P<term>.*\S)\s+(?P<weight>{_NUMBER})")
_WITH_PINYIN = re.compile(r"(?P<term>[㐀-鿿]+)(?P<gap>[\s,]+)(?P<reading>[a-zà-ǜ][a-zà-ǜ1-5:' ]+)")
_PARTED = re.compile("[,\t;、]")
_DOUBLE_SURNAMES = (
    "欧阳 司马 上官 诸葛 皇甫 尉迟 公孙 慕容 令狐 司徒 司空 夏侯 宇文 长孙 申屠 端木 南宫 西门 "
    "独孤 轩辕 钟离 闻人 澹台 呼延 赫连 万俟 淳于 太叔 鲜于 拓跋 歐陽 司馬 諸葛 范姜 张简 張簡"
).replace(" ", "|")
_AFTER_SURNAME = re.compile(rf"(?<!\S)({_DOUBLE_SURNAMES}) +(?=[㐀-鿿]{{1,2}}(?!\S))")
_MAX_LINE_LENGTH = 10_000

_MAGIC = b"\x40\x15\x00\x00"
_GROUP_COUNT_AT, _SYLLABLES_AT = 0x120, 0x1540


def read_list(sheet: Sheet, problems: list[str], *, is_table: bool) -> Iterator[Term]:
    lines = [line.strip() for line in sheet.lines]
    first = lines.index("...") + 1 if "..." in lines and "---" in lines else 0  # Rime's header
    kept = {
        number: line
        for number, line in enumerate(lines[first:], first + 1)
        if line.strip(",;，；") and not line.startswith(("#", "＃", "//"))
    }
    if any(len(line) > _MAX_LINE_LENGTH for line in kept.values()):
        raise FormatError(Message("line_too_long", place=sheet.place, maximum=_MAX_LINE_LENGTH))
    # Markers go first, since ① would become a digit like any other.
    items = (unicodedata.normalize("NFKC", item) for item in without_markers([*kept.values()]))
    kept = dict(zip(kept, items, strict=True))
    has_one_a_line = sum(" " in line for line in kept.values()) < len(kept) / 2
    # In "Windows 11" the number is part of the term, unless the list gives weights throughout.
    numbered = sum(bool(_LAST_NUMBER.fullmatch(line)) for line in kept.values())
    chinese = any(re.search(rf"[^\x00-\x7f]\s+{_NUMBER}$", line) for line in kept.values())
    weighted = chinese and numbered > len(kept) / 2
    # Columns that were copied out of a spreadsheet show at once. One odd line further down is none.
    first_rows = [*kept][:2] if has_columns_parted_by(sheet, "\t") else []
    for number, line in kept.items():
        try:
            terms = _read_line(line, sheet.at(number), weighted=weighted, is_table=is_table)
        except ValueError as error:
            problems.append(Message("cause", place=sheet.at(number), cause=error))
            continue
        if len(terms) > 1 and (is_table or (number in first_rows and "\t" in line)):
            raise FormatError(Message("no_term_column", place=sheet.at(number)))
        if (
            has_one_a_line
            and len(terms) > 1
            and len(terms) == len(line.split())
            and not _PARTED.search(line)
        ):
            problems.append(Message("split_at_spaces", place=sheet.at(number), count=len(terms)))
        yield from terms


def parse_weight(text: str) -> float:
    plain = unicodedata.normalize("NFKC", text).rstrip("%")
    plain = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", plain).replace(",", ".")
    try:
        weight = float(plain)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise ValueError(Message("bad_weight", text=text))
    return weight


def _read_line(line: str, origin: str, *, weighted: bool, is_table: bool) -> list[Term]:
    line, _, barred = line.rstrip(",;").partition("~~~")
    line, weight = _split_weight(line.strip(), weighted=weighted)
    unless = tuple(filter(None, map(str.strip, barred.split("|"))))
    if "|" in line or unless:
        text, *sounds_like = map(str.strip, line.split("|"))
        if not text:
            raise ValueError(Message("missing_term"))
        others = tuple(filter(None, sounds_like))
        return [Term(text, sounds_like=others, weight=weight, unless=unless, origin=origin)]
    if (match := _WITH_PINYIN.fullmatch(line)) and _is_reading(match):
        return [Term(match["term"], readings=(match["reading"],), weight=weight, origin=origin)]
    cells = split_cells(_PARTED.sub(",", line), ",")
    texts = (text for cell in filter(None, cells) for text in _cell_terms(cell, is_table=is_table))
    return [Term(text, weight=weight, origin=origin) for text in texts]


def _split_weight(line: str, *, weighted: bool) -> tuple[str, float]:
    if match := _MARKED_WEIGHT.fullmatch(line) or _TAGGED.fullmatch(line):
        return match["term"], parse_weight(match["weight"])
    match = _LAST_NUMBER.fullmatch(line)
    if match and (weighted or not match["term"][-1].isascii()):
        return match["term"], parse_weight(match["weight"])
    if (match := _ONLY_TAG.fullmatch(line)) and len(match["term"]) > 1:
        return match["term"], 1
    return line, 1


def _is_reading(match: re.Match[str]) -> bool:
    """Return whether letters after a term are its pinyin, and not part of it (微软 office)."""
    reading = match["reading"]
    has_tones = re.search("[à-ǜ]|[a-z][1-5]", reading) is not None
    return bool(match["gap"].strip(" ")) or has_tones or len(reading.split()) == len(match["term"])


def _cell_terms(cell: str, *, is_table: bool) -> list[str]:
    """Split a cell at spaces: FunASR's lie between terms, but sherpa-onnx's within one."""
    parts = _AFTER_SURNAME.sub(r"\1", cell).split()
    if not is_table and all(
        len(part) > 1 and not part[0].isascii() and not part[-1].isascii() for part in parts
    ):
        return parts
    return [re.sub(r"(?<=[^\x00-\x7f]) (?=[^\x00-\x7f])", "", " ".join(parts))]


def is_scel(path: File) -> bool:
    return path.suffix.lower() in (".scel", ".qcel")


def read_scel(path: File) -> Iterator[Term]:
    file = io.BytesIO(read_bytes(path))
    if file.read(len(_MAGIC)) != _MAGIC:
        raise FormatError(Message("not_sogou", place=path))

    def number(form: str = "<H") -> int:
        value: int = struct.unpack(form, file.read(struct.calcsize(form)))[0]
        return value

    def block() -> bytes:
        data: bytes = struct.unpack(f"{(size := number())}s", file.read(size))[0]
        return data

    try:
        file.seek(_GROUP_COUNT_AT)
        groups = number("<I")
        file.seek(_SYLLABLES_AT)
        syllables = {number(): block().decode("utf-16-le") for _ in range(number("<I"))}
        for group in range(1, groups + 1):
            words = number()
            spelled = [syllables.get(key, "") for (key,) in struct.iter_unpack("<H", block())]
            for _ in range(words):
                text = block().decode("utf-16-le")
                block()  # its rank in the input method
                # Latin letters have numbers beyond the table.
                fits = all(spelled) and len(spelled) == len(text)
                readings = (" ".join(spelled),) if fits else ()
                yield Term(text, readings=readings, origin=f"{path}, entry {group}")
    except (struct.error, UnicodeDecodeError) as error:
        raise FormatError(Message("damaged_sogou", place=path, offset=file.tell())) from error
