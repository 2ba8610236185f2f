"""Sound in: decoding, channels and endpoints."""
