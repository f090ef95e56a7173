"""`dma learn run`: from the examples that a user taught to a model of their own."""
