"""Who spoke: clustering speaker embeddings, and dividing utterances into turns."""
