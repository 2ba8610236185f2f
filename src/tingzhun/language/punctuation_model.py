"""The tags of the punctuation head, which tells from text alone what mark follows each token."""

from pathlib import Path

PUNCTUATION_HEAD = Path(__file__).with_name("punctuation_head")
MARKS = ("", "，", "、", "。", "？")
# Those that it does not tell apart from one of its own.
KINDS = {"；": "，", "：": "，", "！": "。", "·": ""}
