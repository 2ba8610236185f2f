"""What a domain adds to the search: its terms, facts, questions and grammar."""
