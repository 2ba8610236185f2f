"""Who spoke: voices found by clustering, and words shared out among them."""
