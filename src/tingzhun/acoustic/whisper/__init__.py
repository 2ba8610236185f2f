"""All that knows Whisper: its graphs, its encoder, and its decoder as a proposer."""
