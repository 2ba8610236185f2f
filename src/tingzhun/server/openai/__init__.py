"""What the OpenAI endpoint takes, does and answers."""
