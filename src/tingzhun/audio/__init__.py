"""Audio in: decoding, channels and endpoints."""
