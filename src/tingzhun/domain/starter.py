"""A new pack's first answers and example questions, made from the columns of its tables."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tingzhun.core.terms import BELONG, IS_A, REGION, AnswerRule, Fact
from tingzhun.domain.asking.intents import NAME, Intent, common_intents
from tingzhun.domain.question_patterns import ANY_KIND, PLAIN_QUESTIONS
from tingzhun.formats.tables.facts import Example
from tingzhun.formats.tables.sheets import plain_header
from tingzhun.language.tokens import is_han

_EXAMPLES = 8  # for each type and kind
_MAX_KINDS = 3
_WHERE, _HOME, _SIGHTS = "位置", "所在地", "景点"
_LISTING = (
    "{place}有什么{kind}",
    "{place}有哪些{kind}",
    "推荐几个{place}的{kind}",
    "{place}的{kind}都有啥",
)


def starter(
    facts: Sequence[Fact], kinds: Mapping[str, Sequence[str]]
) -> tuple[list[AnswerRule], list[Example]]:
    """Return a rule and examples for each relation, and for the list of each kind in a place."""
    having: dict[str, dict[str, None]] = defaultdict(dict)  # the kinds, by relation
    for subject, relation, _ in facts:
        having[relation].update(dict.fromkeys(kinds.get(subject) or [ANY_KIND]))
    placed = [kind for kind in having.get(BELONG, ()) if kind != REGION]
    rules, examples = list[AnswerRule](), list[Example]()
    for relation in (each for each in having if each not in (BELONG, IS_A)):
        intent = _intent_of(header := plain_header(relation), having[relation])
        if not header:
            continue
        label = intent.name if intent else header
        spoken = header if is_han(header[0]) else label
        wording = intent.answer if intent else "{name}的{relation}是{value}。"
        if not intent and re.match("有无|是否|能否|可否", header):
            wording = "{name}{relation}：{value}。"
        note = re.search(r"\((\w{1,4})\)", unicodedata.normalize("NFKC", relation))
        unit = note[1] if note else intent.unit if intent else ""
        rules.append(AnswerRule(label, relation, wording.replace("{relation}", spoken), "", unit))
        examples += _examples(label, intent, [*having[relation]])
    has_address = any(rule.type == _WHERE for rule in rules)
    for label in (_WHERE, _HOME)[: 1 + has_address] if placed else ():
        rules.append(AnswerRule(label, BELONG, common_intents()[label].answer))
        examples += _examples(label, common_intents()[label], placed)
    for kind in (each for each in placed if is_han(each) and each != ANY_KIND):
        rules.append(AnswerRule(label := f"推荐{kind}", BELONG, "{name}有{value}。", kind))
        own = [each.format(place=f"<{REGION}>", kind=kind) for each in _LISTING]
        examples += [Example(text, label) for text in own]
        examples += _examples(label, common_intents()[_SIGHTS], [REGION]) if kind == _SIGHTS else []
    return rules, [*dict.fromkeys(examples)]


def _intent_of(header: str, kinds: Iterable[str]) -> Intent | None:
    for intent in common_intents().values():
        is_its_price = header in ("价格", "price") and {*kinds} & {*intent.priced.split()}
        if is_its_price or header in intent.columns:
            return intent
    return None


def _examples(label: str, intent: Intent | None, kinds: Sequence[str]) -> Iterator[Example]:
    plain = [each.format(label).replace(f"<{ANY_KIND}>", NAME) for each in PLAIN_QUESTIONS]
    plain += ["X多少钱", "X怎么卖"] if label in ("价格", "售价", "单价", "price") else []
    for kind in kinds[:_MAX_KINDS]:
        for wording in intent.wordings[:_EXAMPLES] if intent else plain:
            other = (
                wording.replace("从X", f"从<{REGION}>")
                .replace("在X", f"在<{REGION}>")
                .replace("是X", f"是<{REGION}>")
            )
            text = re.sub("^X(?=到X)", f"<{REGION}>", other if wording.count(NAME) > 1 else wording)
            yield Example(text.replace(NAME, f"<{kind}>"), label)
