"""What every check needs to read an answer. It imports nothing else of the package."""
