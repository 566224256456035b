"""The guard under faults and load: `python -m bench.load.soak` and `python -m bench.load.burst`."""
