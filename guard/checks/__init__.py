"""The built-in checks, one module or package each."""
