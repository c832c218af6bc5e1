"""One file for each family of commands. Each has a function `register`."""
