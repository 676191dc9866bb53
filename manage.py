#!/usr/bin/env python3
"""The `namesake` command, run from a checkout."""

from annotator.cli import main

if __name__ == "__main__":
    main()
