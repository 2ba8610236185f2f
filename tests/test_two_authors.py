"""Two authors edit at random through the API, against a plain model of what each has typed.

Each typed character is one that no search gives and that is typed only once. So the model is the
list of those that should stand, and the recording's text must hold just these, in that order.
"""

import random
import uuid
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count, pairwise

import pytest
from serving import serving

from tingzhun import Workspace

LETTERS, SIGNS = range(0x3400, 0x4DB0), range(0x2200, 0x2300)
TERM_LISTS = "章雯博", "彰闻伯\n预蒜", "锦田\n倩年\n电恼", ""
STEPS = 70


def typed_in(text):
    return [each for each in text if ord(each) in LETTERS or ord(each) in SIGNS]


@dataclass
class Made:
    """An edit on an author's stack."""

    added: list
    removed: list
    before: list  # the lines' texts
    after: list
    moment: int  # how often anyone else, or a search, had changed something by then


@dataclass
class Author:
    name: str
    lines: list = field(default_factory=list)  # as last seen
    done: list = field(default_factory=list)
    undone: list = field(default_factory=list)
    disturbances: int = 0
    is_stale: bool = False


class Trial:
    def __init__(self, folder, recognizer, seed, by_cells):
        self.folder, self.recognizer, self.by_cells = folder, recognizer, by_cells
        self.random, self.running = random.Random(seed), ExitStack()
        self.letters, self.signs = (map(chr, count(own.start)) for own in (LETTERS, SIGNS))
        self.authors, self.standing = [Author("甲"), Author("乙")], []

    def restart(self, _=None):
        self.running.close()
        self.workspace = self.running.enter_context(Workspace(self.folder, self.recognizer))
        self.server = self.running.enter_context(serving(self.workspace))

    def look(self, author):
        author.lines, author.is_stale = self.server.utterances(), False

    def disturb(self, but=None):
        for author in self.authors:
            if author is not but:
                author.disturbances, author.is_stale = author.disturbances + 1, True

    def send(self, author, operation, line=None, *, added=(), removed=(), **fields):
        """Send an edit, sometimes twice as if the reply were lost. Return whether it was made."""
        before, key = self.server.texts(), uuid.uuid4().hex
        fields |= {"author": author.name, "key": key, "by_cells": self.by_cells}
        answer = self.server.edit(operation, line, **fields)
        assert answer.status in (200, 400, 409), answer.data.decode()
        assert answer.status != 409 or author.is_stale
        if answer.status == 200 and self.random.random() < 0.2:
            if self.random.random() < 0.15:
                self.restart()
            assert self.server.edit(operation, line, **fields).status == 200
        if answer.status == 200:
            self.disturb(but=author)
            if operation not in ("undo", "redo"):
                after = self.server.texts()
                author.done.append(Made(added, removed, before, after, author.disturbances))
                author.undone.clear()
        self.look(author)
        return answer.status == 200

    def type(self, author):
        line = self.random.choice(author.lines)
        text, was_stale = line["text"], author.is_stale
        start = self.random.randint(0, len(text))
        stop = min(start + self.random.choice([0, 0, 1, 1, 2, 3]), len(text))
        added = [next(self.letters) for _ in range(self.random.choice([0, 1, 1, 2, 3]))]
        added += [next(self.signs)] * (self.random.random() < 0.25)
        if len(text) - (stop - start) < 5:  # a line without a letter would lose its signs
            stop, added = start, [next(self.letters)]
        removed = [each for each in typed_in(text[start:stop]) if each in self.standing]
        fields = {"start": start, "stop": stop, "text": "".join(added)}
        if not self.send(author, "replace", line, added=added, removed=removed, **fields):
            assert was_stale
            return
        now = typed_in("".join(self.server.texts()))
        assert [each for each in now if each not in added] == [
            each for each in self.standing if each not in removed
        ]
        assert "".join(added) in "".join(self.server.texts())
        neighbours = [*typed_in(text[:start]), *added, *typed_in(text[stop:])]
        assert [each for each in now if each in neighbours] == [
            each for each in neighbours if each in now
        ]
        self.standing = now

    def pick(self, author):
        number = self.random.choice(self.server.utterances())["id"]
        self.look(author)
        [line] = self.server.call("GET", f"utterances/{number}")["utterances"]
        place = self.random.randrange(len(line["cells"]))
        start, end, *_, state = line["cells"][place]
        offered = [text for text, _ in line["candidates"][place][:3]]
        if state != "typed":
            offset = sum(len(cell[2] + cell[3]) for cell in line["cells"][:place])
            fields = {"at": (start + end) / 2, "cell": line["cell_ids"][place], "start": offset}
            self.send(author, "pick", line, text=self.random.choice(offered), **fields)
            self.disturb()  # by its search

    def split(self, author):
        line = self.random.choice(author.lines)
        if len(line["text"]) >= 12:
            self.send(author, "split", line, start=self.random.randint(6, len(line["text"]) - 6))

    def merge(self, author):
        self.send(author, "merge", self.random.choice(author.lines))

    def confirm(self, author):
        self.send(author, "confirm", self.random.choice(author.lines))
        self.disturb()  # by what it teaches

    def set_speaker(self, author):
        self.send(author, "speaker", self.random.choice(author.lines), text=author.name)
        self.disturb()

    def load_terms(self, _):
        self.server.call("PATCH", "recordings/1", json={"terms": self.random.choice(TERM_LISTS)})
        self.disturb()

    def step(self, author, operation, stack, other):
        before = self.server.texts()
        assert self.send(author, operation) == bool(stack)
        if not stack:
            return
        made = stack.pop()
        other.append(Made(made.removed, made.added, made.after, made.before, made.moment))
        now, own = typed_in("".join(self.server.texts())), {*made.added, *made.removed}
        assert [each for each in now if each not in own] == [
            each for each in self.standing if each not in own
        ]
        if made.moment == author.disturbances and before == made.after:
            assert {*now} & own == {*made.removed}
        self.standing = now

    def undo(self, author):
        self.step(author, "undo", author.done, author.undone)

    def redo(self, author):
        self.step(author, "redo", author.undone, author.done)

    def settle(self, _):
        self.workspace.background.wait()

    def check(self):
        lines = self.server.utterances()
        assert typed_in("".join(line["text"] for line in lines)) == self.standing
        assert len(set(self.standing)) == len(self.standing)
        ids = [number for line in lines for number in line["cell_ids"]]
        assert len(set(ids)) == len(ids)
        spoken = [cell for line in lines for cell in line["cells"] if cell[4]]
        assert [
            pair for pair in pairwise(spoken) if not pair[0][0] <= pair[0][1] <= pair[1][0]
        ] == []


@pytest.mark.parametrize("seed", range(6))
def test_what_each_author_typed_stands(workspace, recognizer, seed, caplog):
    trial = Trial(workspace.folder, recognizer, seed, by_cells=seed % 3 > 0)
    weights = {
        trial.type: 12,
        trial.undo: 5,
        trial.redo: 3,
        trial.look: 3,
        trial.pick: 2,
        trial.split: 2,
        trial.merge: 1.5,
        trial.load_terms: 1,
        trial.settle: 1,
        trial.confirm: 0.7,
        trial.set_speaker: 0.5,
        trial.restart: 0.3,
    }
    with trial.running:
        trial.restart()
        for author in trial.authors:
            trial.look(author)
        for action in trial.random.choices(list(weights), list(weights.values()), k=STEPS):
            action(trial.random.choice(trial.authors))
            trial.check()
        trial.settle(None)
        trial.check()
    assert trial.standing
    assert [each for each in caplog.records if each.levelname == "ERROR"] == []


@pytest.mark.parametrize("seed", range(3))
def test_one_authors_edits_are_undone_and_redone_exactly(workspace, recognizer, seed):
    trial = Trial(workspace.folder, recognizer, seed, by_cells=True)
    author = trial.authors[0]

    def state():
        trial.settle(None)
        trial.look(author)
        names = "id", "start", "end", "cells", "cell_ids", "label"
        return [[line[name] for name in names] for line in author.lines]

    with trial.running:
        trial.restart()
        states = [state()]
        while len(author.done) < 20:
            trial.random.choice([*[trial.type] * 4, trial.pick, trial.split, trial.merge])(author)
            states[len(author.done) :] = [state()]
        for wanted in reversed(states[:-1]):
            trial.undo(author)
            assert state() == wanted
        for wanted in states[1:]:
            trial.redo(author)
            assert state() == wanted
