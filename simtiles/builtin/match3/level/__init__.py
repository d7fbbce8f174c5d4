"""A level as it is declared: elements, tokens, grids and flow."""
