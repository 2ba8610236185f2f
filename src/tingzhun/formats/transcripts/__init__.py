"""Transcripts out, as text, subtitles, JSON or minutes, and existing scripts in."""
