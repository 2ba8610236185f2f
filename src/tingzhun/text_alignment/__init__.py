"""Existing transcripts: timing one against its recording, and finding where they disagree."""
