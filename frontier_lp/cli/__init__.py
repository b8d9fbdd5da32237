"""The `frontier-lp` command: arguments in, files and terminal out."""
