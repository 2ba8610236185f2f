"""What is known of the language: lexicon, masked LM, spoken and written forms."""
