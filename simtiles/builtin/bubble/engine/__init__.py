"""The kernels that play a move. Where `level` is None, they are compiled for a plain board."""
