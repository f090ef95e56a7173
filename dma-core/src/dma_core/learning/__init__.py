"""Learning from the user at once: examples are kept as rows, and steer the requests that are like them."""
