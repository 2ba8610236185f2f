"""`tingzhun candidates`"""

import json
import shutil
from argparse import Namespace

from tingzhun.cli.console import needs_ascii_json, show
from tingzhun.core.transcript import join_text
from tingzhun.formats.lattices.slf_reading import read_slf
from tingzhun.formats.transcripts.json_output import column_to_json
from tingzhun.formats.transcripts.rendering import draw_columns
from tingzhun.language.lexicon import Lexicon
from tingzhun.search.columns import confusion_network


def run(arguments: Namespace) -> int:
    columns = confusion_network(read_slf(arguments.file), Lexicon()).columns
    text = join_text(column.best for column in columns)
    if arguments.format == "json":
        result = {"text": text, "columns": [column_to_json(column) for column in columns]}
        show(json.dumps(result, ensure_ascii=needs_ascii_json()) + "\n")
    else:
        show(f"{text}\n{draw_columns(columns, shutil.get_terminal_size().columns)}")
    return 0
