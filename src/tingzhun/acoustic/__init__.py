"""Listening: Whisper's encoder, the phone model and the proposer."""
