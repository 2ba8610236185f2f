"""The acoustic model: Whisper, the phone and speaker models, alignment, and other proposers."""
