"""The Python API. Each command of the CLI is one of these functions, and printing."""
