"""The units of Mandarin speech, and the readings of characters."""
