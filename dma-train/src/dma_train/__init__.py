"""Training and deploying. Its commands and file formats are public; its modules are not."""
