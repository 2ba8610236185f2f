"""The workbench: its page, its API, and an endpoint for OpenAI's clients."""
