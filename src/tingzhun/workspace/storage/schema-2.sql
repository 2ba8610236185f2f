-- One statement to a line or paragraph: the script is cut at each semicolon that ends a line.
ALTER TABLE recordings ADD COLUMN length REAL;
ALTER TABLE recordings ADD COLUMN terms INTEGER REFERENCES topics;
ALTER TABLE recordings ADD COLUMN note TEXT;

-- The text is there to be searched. The guess is the machine's, of who spoke.
ALTER TABLE utterances ADD COLUMN text TEXT NOT NULL DEFAULT '';
ALTER TABLE utterances ADD COLUMN guess TEXT;
UPDATE utterances SET text = coalesce((
    SELECT group_concat(json_extract(value, '$[3]') || json_extract(value, '$[4]'), '')
    FROM json_each(body, '$.cells')
), '');
CREATE INDEX utterances_by_state ON utterances (recording, is_confirmed);

-- Who made each edit, and the key that keeps it from being made twice.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY NOT NULL,
    author TEXT NOT NULL,
    revision INTEGER NOT NULL,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE
);
CREATE INDEX receipts_by_revision ON receipts (revision);

-- Each utterance's last change, for pages that follow a recording.
CREATE TABLE changes (
    stamp INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL,
    utterance INTEGER NOT NULL UNIQUE
);
CREATE INDEX changes_in_order ON changes (recording, stamp);
CREATE TRIGGER added AFTER INSERT ON utterances BEGIN
    DELETE FROM changes WHERE utterance = new.id; INSERT INTO changes
    VALUES (NULL, new.recording, new.id); END;
CREATE TRIGGER changed AFTER UPDATE OF body, speaker, guess, is_confirmed ON utterances BEGIN
    DELETE FROM changes WHERE utterance = new.id; INSERT INTO changes
    VALUES (NULL, new.recording, new.id); END;
CREATE TRIGGER removed AFTER DELETE ON utterances BEGIN
    DELETE FROM changes WHERE utterance = old.id; INSERT INTO changes
    VALUES (NULL, old.recording, old.id); END;

-- The voice in each utterance, by which a speaker is known again.
CREATE TABLE prints (
    utterance INTEGER PRIMARY KEY REFERENCES utterances ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,  -- of the speaker model
    vector BLOB NOT NULL
);
