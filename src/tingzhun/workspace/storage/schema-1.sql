-- A later version is a file of its own, which migrates from the one before it.
CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
CREATE TABLE speakers (name TEXT PRIMARY KEY NOT NULL, accent TEXT, gender TEXT);
CREATE TABLE topics (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL);

CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    audio TEXT NOT NULL,  -- a file in audio/
    digest TEXT NOT NULL,
    options TEXT NOT NULL,  -- JSON
    speaker TEXT REFERENCES speakers ON UPDATE CASCADE ON DELETE SET NULL,
    topic INTEGER REFERENCES topics,
    added TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    is_sample INTEGER NOT NULL,  -- kept only to learn its speaker from
    is_complete INTEGER NOT NULL DEFAULT 0,
    is_trashed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE utterances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start REAL NOT NULL,
    speaker TEXT REFERENCES speakers ON UPDATE CASCADE ON DELETE SET NULL,
    topic INTEGER REFERENCES topics,
    is_confirmed INTEGER NOT NULL,
    body TEXT NOT NULL,  -- JSON
    is_delivered INTEGER NOT NULL,
    revision INTEGER NOT NULL
);
CREATE INDEX utterances_in_order ON utterances (recording, start);
CREATE INDEX utterances_by_speaker ON utterances (speaker, is_confirmed);

CREATE TABLE edits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    operation TEXT NOT NULL,
    is_undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX edits_by_recording ON edits (recording, is_undone);

-- Utterances as they were before, and after, each edit.
CREATE TABLE versions (
    edit INTEGER NOT NULL REFERENCES edits ON DELETE CASCADE,
    is_after INTEGER NOT NULL,
    id INTEGER NOT NULL,
    recording INTEGER NOT NULL,
    start REAL NOT NULL,
    speaker TEXT REFERENCES speakers ON UPDATE CASCADE ON DELETE SET NULL,
    topic INTEGER REFERENCES topics,
    is_confirmed INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (edit, is_after, id)
);

-- A row for each time that a word was taught. It outlives a recording that is deleted.
CREATE TABLE words (
    text TEXT NOT NULL,
    details TEXT NOT NULL,  -- JSON
    utterance INTEGER REFERENCES utterances ON DELETE SET NULL
);
CREATE INDEX words_by_utterance ON words (utterance);

-- The rest can be made again from the above.
CREATE TABLE syllables (
    recording INTEGER NOT NULL,
    pair INTEGER NOT NULL,
    utterance INTEGER NOT NULL REFERENCES utterances ON DELETE CASCADE,
    PRIMARY KEY (recording, pair, utterance)
) WITHOUT ROWID;
CREATE INDEX syllables_by_utterance ON syllables (utterance);

CREATE TABLE voices (
    speaker TEXT PRIMARY KEY REFERENCES speakers ON UPDATE CASCADE ON DELETE CASCADE,
    version TEXT NOT NULL,  -- new with each adaptation
    fingerprint TEXT NOT NULL,  -- of the models and groups that it was fitted to
    arrays BLOB,
    uses_wording INTEGER NOT NULL
);
CREATE TABLE taught (
    speaker TEXT NOT NULL REFERENCES voices ON UPDATE CASCADE ON DELETE CASCADE,
    utterance INTEGER PRIMARY KEY REFERENCES utterances ON DELETE CASCADE,
    text TEXT NOT NULL
);
