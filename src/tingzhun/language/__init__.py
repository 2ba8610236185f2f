"""What is known of the language: syllables, pinyin, the lexicon, the masked LM, numbers."""
