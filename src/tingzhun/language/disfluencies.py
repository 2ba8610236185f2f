"""Finding the fillers, stutters and false starts that clean text leaves out."""

import re
from collections.abc import Iterator
from functools import cached_property

from tingzhun.core.transcript import SENTENCE_ENDS
from tingzhun.language.filler_model import fillers
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.numbers.values import NUMERALS
from tingzhun.language.tokens import HAN, is_han

_PRONOUN = "[我你他她它咱您]"
_CLAUSE_START = f"(?<![{HAN}\\w])"
_CONJUNCTION = "因为|然后|或者|但是|而且|所以|如果|比如说|包括"
_HESITATION = re.compile(
    "嗯+(?!哼)|呃+(?!逆)|唔+"
    f"|{_CLAUSE_START}(?:额+(?![度外头定角济尔骨前上数面发])|啊+(?![？！呀哈])|[唉诶哎](?![呀呦哟声]))"
)
# These point at nothing where the speaker then stalls, or begins a clause.
_STALLING = re.compile(
    "(?<![说是有要用买拿换选比跟和像就])(?:那个|这个)(?=，?[呃嗯唉])|(?<=[呃嗯])那个(?=[，呃嗯])"
    f"|{_CLAUSE_START}那个(?=，|{_PRONOUN}|就是|然后)"
    f"|(?<![，\\w])就是(?=，[^。？！])|(?<=，)就是(?=[，。呃嗯])|(?<=[呃嗯])就是(?!说)"
    "|(?:(?<=因为)|(?<=然后)|(?<=或者)|(?<=但是))就是(?=如果|因为|可能|[呃嗯])|(?<=就是)那个什么"
)
_MAX_REPEAT = 8  # characters
# Said twice, these are meant twice: for agreement, emphasis or a count.
_MEANT_TWICE = re.compile(
    f"[对好是行哈呵嘿嘻啦哦噢谁某]+|[对好是]的|[对好][啊呀吧]|不[对是行用要会好错贵]|没[有错事]|谢谢|拜拜|再见|加油|等等"
    f"|非常|特别|真的|永远|[很好太][多久好长大远少]|[{NUMERALS}几].*|.*[{NUMERALS}].?"
)
# No word doubles these, but for a few that the lexicon lists by chance.
_NEVER_DOUBLED = "我你他她它咱您这那就也还都又再才很把被给在跟和但像去有会能要先从挺除"
_AFTER_A_VERB = re.compile("[。？！，吧啊呀嘛呗]|一下|看|$")
_MIN_WORD, _FAR_COMMONER = -13.5, 2.0  # log frequencies


def disfluencies(text: str, lexicon: Lexicon) -> set[int]:
    """Return the offsets of the characters to leave out, with the marks that go with them."""
    sure = (*_HESITATION.finditer(text), *_STALLING.finditer(text))
    gone = {n for found in sure for n in range(*found.span())}
    repeats = _repeated(text, gone, lexicon)
    # The hesitations stay for this, as they tell of the words beside them.
    left = [n for n in range(len(text)) if n not in repeats]
    gone |= repeats | {left[n] for each in fillers("".join(text[n] for n in left)) for n in each}
    gone |= _repeated(text, gone, lexicon)
    return gone | _stranded_marks(text, gone)


def _repeated(text: str, gone: set[int], lexicon: Lexicon) -> set[int]:
    """Return the offsets of what is said again, in what is left of a text."""
    found: set[int] = set()
    while True:  # one repeat may hide another: 那那这边这边
        left = [n for n in range(len(text)) if n not in gone and n not in found]
        if not (repeat := next(_repeats("".join(text[n] for n in left), lexicon), None)):
            return found
        found.update(left[repeat.start : repeat.stop])


def _repeats(text: str, lexicon: Lexicon) -> Iterator[range]:
    """Yield each stretch that is broken off and begun again."""
    words = _Words(text, lexicon)
    for found in re.finditer(f"(?=([{HAN}]{{1,{_MAX_REPEAT}}})([{HAN}]?，*)\\1)", text):
        said, between = found[1], found[2]
        start, again = found.start(), found.end(2)
        if _is_restart(text, words, start, said, between):
            yield range(start, again)
        elif len(said) > 1 and said[0] == said[1] and _is_restart(text, words, start, said[0], ""):
            yield range(start, start + 1)


def _is_restart(text: str, words: "_Words", start: int, said: str, between: str) -> bool:
    again = start + len(said) + len(between)
    goes_on = is_han(text[again + len(said) :][:1])
    opens_a_clause = re.match(f"{_PRONOUN}|{_CONJUNCTION}", said) is not None
    if _MEANT_TWICE.fullmatch(said) and not (goes_on and (said == "没有" or opens_a_clause)):
        return False
    if re.fullmatch(".[不没]", said):  # 会不会不来
        return False
    if len(said) > 2 and "的" in (said[0], said[-1]) and not opens_a_clause:  # 朋友的朋友的
        return False
    if len(said) == 1:
        is_subject = between == "，" and opens_a_clause and _opens_a_clause(text, start)
        return is_subject or (not between and _is_stutter(text, words, start))
    if between.strip("，"):  # 好不好 and 一个又一个 are whole, but 没有什没有 is not
        return False
    if not words.starts_at(start) or words.is_listed(said * 2):
        return False
    if between:  # a clause may well open with the last words of the one before
        return (goes_on or len(said) > 3) and _opens_a_clause(text, start)
    # 研究研究 ends its clause, while a stutter goes on.
    return (
        len(said) > 2
        or said in ("就是", "那个", "这个", "然后", "的话")
        or not _AFTER_A_VERB.match(text, again + 2)
    )


def _opens_a_clause(text: str, start: int) -> bool:
    return re.search(f"(?:^|\\W|{_CONJUNCTION}|觉得|就是|那么?)$", text[:start][-4:]) is not None


def _is_stutter(text: str, words: "_Words", start: int) -> bool:
    """Return whether a doubled character is one word, begun twice."""
    character, before, after = text[start], words.around(start), text[start + 1 : start + 3]
    if before.start < start:  # it ends a word: 公司司机
        return False
    if len(before) > 2 or character in "的了上下前后":  # 多多少少, 下下周
        return False
    if re.match(_PRONOUN, character) and text[start - 1 : start] in [*"给帮找问叫让跟对和诉请"]:
        return False  # 你帮我我帮你
    if character in _NEVER_DOUBLED:
        # In 要要求 and 会会议, the first may be a word of its own.
        return character not in "要会能有在给和跟" or not words.is_listed(after)
    if after == character * 2:  # no word has one character three times
        return True
    if not (len(after) == 2 and is_han(after) and words.is_listed(after)):
        return False
    # 可可以 and 公公司 are stutters, although 可可 and 公公 are words.
    return not words.is_listed(character * 2) or words.is_far_commoner(after, character * 2)


def _stranded_marks(text: str, gone: set[int]) -> set[int]:
    """Return the marks that would open the text, or follow another, once the rest has gone."""
    stranded: set[int] = set()
    last, has_lost = None, False  # the last character that stays, and whether any went after it
    for place, character in enumerate(text):
        is_mark = character in f"，、{SENTENCE_ENDS}"
        if place in gone:
            has_lost = True
        elif is_mark and has_lost and (last is None or text[last] in SENTENCE_ENDS):
            stranded.add(place)
        elif is_mark and has_lost and last is not None and text[last] in "，、":
            stranded.add(last)
            last = place
        else:
            last, has_lost = place, False
    return stranded


class _Words:
    """A text's division into words, which is worked out only if it has a repeat."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._text, self._lexicon = text, lexicon

    @cached_property
    def _by_offset(self) -> list[range]:
        return [word for word in self._lexicon.segment([*self._text]) for _ in word]

    def around(self, offset: int) -> range:
        return self._by_offset[offset]

    def starts_at(self, offset: int) -> bool:
        return self.around(offset).start == offset

    def is_listed(self, word: str) -> bool:
        return bool(
            self._lexicon.log_frequencies([word])[0] > (_MIN_WORD if len(word) < 4 else -19)
        )

    def is_far_commoner(self, word: str, other: str) -> bool:
        own, others = self._lexicon.log_frequencies([word, other])
        return bool(own - others > _FAR_COMMONER)
