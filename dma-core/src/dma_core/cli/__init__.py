"""The `dma` command. Nothing outside this package prints."""
