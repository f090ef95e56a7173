"""`dma eval`: probes through the real loop, judged by their outcome."""
