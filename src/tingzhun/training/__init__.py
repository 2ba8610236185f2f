"""Training the phone model. The only package that uses PyTorch."""
