-- The word that the operator put in a forgotten one's place, which is taught there instead.
ALTER TABLE forgotten ADD COLUMN successor TEXT;
