-- `upgrading.py` then converts the utterances, and moves `versions` into these tables.

-- An edit with no author was made before edits had one, and anyone may undo it.
ALTER TABLE edits ADD COLUMN author TEXT;
ALTER TABLE edits ADD COLUMN key TEXT;
ALTER TABLE edits ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
CREATE INDEX edits_by_revision ON edits (revision);

CREATE TABLE patches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    edit INTEGER NOT NULL REFERENCES edits ON DELETE CASCADE,
    hunks TEXT NOT NULL  -- JSON
);
CREATE INDEX patches_by_edit ON patches (edit);

-- The utterances before and after each patch, without their text.
CREATE TABLE outlines (
    patch INTEGER NOT NULL REFERENCES patches ON DELETE CASCADE,
    is_after INTEGER NOT NULL,
    id INTEGER NOT NULL,
    recording INTEGER NOT NULL,
    start REAL NOT NULL,
    speaker TEXT REFERENCES speakers ON UPDATE CASCADE ON DELETE SET NULL,
    topic INTEGER REFERENCES topics,
    is_confirmed INTEGER NOT NULL,
    body TEXT NOT NULL,
    guess TEXT,
    PRIMARY KEY (patch, is_after, id)
);

-- The revision at which its terms, topic or pack last changed.
ALTER TABLE recordings ADD COLUMN settings_revision INTEGER NOT NULL DEFAULT 0;

-- The time up to which a live recording's client has ended its turns. No text before it is redone.
ALTER TABLE recordings ADD COLUMN closed_until REAL NOT NULL DEFAULT 0;
UPDATE recordings SET closed_until = coalesce(length, 0) WHERE is_complete;

-- A speaker whom only edits have named is hidden once no utterance has the name, but stays for redo.
ALTER TABLE speakers ADD COLUMN is_declared INTEGER NOT NULL DEFAULT 1;

-- Where a word was taught before it was forgotten, so that editing there does not teach it again.
CREATE TABLE forgotten (
    text TEXT NOT NULL,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start REAL NOT NULL,
    end REAL NOT NULL
);

-- What another recogniser gave for each stretch, since it may be gone when that is heard again.
CREATE TABLE proposals (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    channel TEXT NOT NULL,
    milliseconds INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (recording, channel, milliseconds)
);

INSERT INTO settings VALUES ('identity', random());
