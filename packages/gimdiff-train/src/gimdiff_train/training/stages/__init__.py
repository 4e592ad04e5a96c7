"""The networks, batches and losses of each stage. `loop.py` trains any of them."""
