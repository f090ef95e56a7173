"""The back ends that run a model, and how weights get onto the machine."""
