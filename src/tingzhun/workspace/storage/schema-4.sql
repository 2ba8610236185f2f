-- A row for each utterance, under its id. It follows `changes`, up to the setting `indexed`.
CREATE VIRTUAL TABLE search_index USING fts5(
    letters, sounds, following, tokenize = 'ascii', columnsize = 0
);
CREATE TRIGGER unindexed AFTER DELETE ON utterances BEGIN
    DELETE FROM search_index WHERE rowid = old.id; END;

INSERT INTO settings VALUES ('indexed', 0);
INSERT OR IGNORE INTO changes SELECT NULL, recording, id FROM utterances;
