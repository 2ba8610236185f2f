"""From the text of a question to its type, its slots and an answer from a pack's facts."""
