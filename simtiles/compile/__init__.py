"""The kernel compiler, its cache and its loader. Nothing else knows numba's internals."""
