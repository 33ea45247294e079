"""The `twinudf` command, in `cli.py`, and a folder for each of its larger subcommands."""
