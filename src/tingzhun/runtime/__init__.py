"""Getting models, converting them to ONNX graphs, and running those."""
