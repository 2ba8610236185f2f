"""What is known of a domain: terms, facts, example questions and grammars."""
