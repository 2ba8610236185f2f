"""What corrected text teaches: words, a speaker's voice, and layers for groups of speakers."""
